"""Tokenising for analysis. Free to change."""
