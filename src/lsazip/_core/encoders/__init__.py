"""Choices that only an encoder makes. Free to change."""
