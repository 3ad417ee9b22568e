"""Tests predictors on samples from known distributions. It returns data and prints nothing."""
