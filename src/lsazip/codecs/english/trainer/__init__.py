"""Trains a prior for the `english` codec, on text in any language."""
