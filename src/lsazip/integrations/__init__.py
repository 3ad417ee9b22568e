"""Adapters that teach other libraries about .lsz. None changes its library before `register`."""
