"""Predictors: rules, context schemes and the functions that score and code with them."""
