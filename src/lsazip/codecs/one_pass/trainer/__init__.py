"""Training a dictionary on sample records."""
