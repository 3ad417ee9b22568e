"""`one-pass`: bytes under a model that needs no look ahead, and may start from a dictionary."""
