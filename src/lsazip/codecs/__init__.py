"""Turns blocks of bytes into payloads and back.

Each codec's package imports one way. `format` is frozen, and holds all that decoding needs.
`encoder` makes the choices that a decoder never sees, and may change freely, as may `trainer`.
`codec` joins them, and imports the encoder only when it has a block to encode.
"""
