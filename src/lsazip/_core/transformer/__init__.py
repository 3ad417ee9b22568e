"""A transformer in 8-bit integers."""
