"""The one-pass model of flushed streams and small records. Behaviour frozen."""
