"""The LSA's numerics. Behaviour frozen."""
