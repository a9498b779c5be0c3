"""The lake: Parquet tables and small registers, on a folder or S3."""
