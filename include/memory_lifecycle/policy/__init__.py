"""Pure functions over DataFrames: signals -> score -> decision."""
