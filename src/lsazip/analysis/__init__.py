"""A name that the manual of 0.1.0 gave."""
