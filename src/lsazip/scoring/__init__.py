"""Measuring and comparing predictors on texts. They return data and print nothing.

A run goes one way. `options` and `contenders` check what was asked, and `study` lists the trials.
`documents` reads each text as ids. A scorer (`id_scorer` or `text_scorer`) turns those into
`scores`, and `per_byte` adds what they leave unpaid. `terms` labels the rows, and `ranking` orders
them.
"""
