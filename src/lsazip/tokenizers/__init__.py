"""Tokenizers: strings go in, and ids come out with their places. None of them opens a text."""
