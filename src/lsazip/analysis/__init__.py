"""Measurements and experiments. They return data and print nothing."""
