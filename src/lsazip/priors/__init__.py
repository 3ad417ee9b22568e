"""Stored files: the shipped priors, dictionaries and language models."""
