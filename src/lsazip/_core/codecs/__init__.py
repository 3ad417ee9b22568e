"""What each codec assembles from those parts. Behaviour frozen; only added to."""
