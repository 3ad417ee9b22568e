"""The codec of the transformer."""
