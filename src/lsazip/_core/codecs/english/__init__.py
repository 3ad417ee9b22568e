"""The parts of `english`, which starts from a prior. Behaviour frozen."""
