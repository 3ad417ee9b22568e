"""Builds language models, and reads the texts for a prior."""
