"""The parts of mixing codecs. Behaviour frozen."""
