"""The encoder of `fastest`."""
