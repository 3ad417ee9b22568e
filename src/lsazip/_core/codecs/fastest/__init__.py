"""The decoder of `fastest`. Behaviour frozen."""
