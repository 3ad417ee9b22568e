"""The models of DNA and its quality scores. Behaviour frozen."""
