"""Measuring and comparing predictors on texts. They return data and print nothing."""
