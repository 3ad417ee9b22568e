"""Counting, weighing and laying out the n-grams of a language model."""
