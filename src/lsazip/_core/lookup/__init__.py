"""Queries of stored language models."""
