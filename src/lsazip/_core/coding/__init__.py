"""The coder of count-based models. Behaviour frozen."""
