"""Copies of earlier data, which --long takes out of blocks. Behaviour frozen."""
