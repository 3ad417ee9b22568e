"""Scoring, measuring and comparing. They return data and print nothing.

`loop` takes batches of texts through a model, which is all that `score` needs. For `measure` and
`compare`, a `study` lists the trials and `documents` reads the texts. Then `charging` shares a
model's bits among the run's tokens, a `trial` makes rows of them, and `ranking` orders those.
"""
