"""Blocks of bytes to payloads and back. Behaviour frozen, except in `encoders` and `levels`."""
