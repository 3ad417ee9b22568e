"""What lets a search skip blocks. Behaviour frozen."""
