"""Stored n-gram language models: their file, their tokenizer and their scores."""
