"""Predictors on samples from known laws. They return data and print nothing."""
