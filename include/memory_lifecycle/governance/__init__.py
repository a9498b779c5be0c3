"""What a person asks for: holds, reviews, restores, erasures and changes to a tenant."""
