"""Splits a block into typed columns, and searches for the plan that predicts them best."""
