"""Cleans a corpus: a view of the scoring loop that keeps some records and says why not others."""
