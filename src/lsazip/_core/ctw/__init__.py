"""Context-tree weighting. Behaviour frozen."""
