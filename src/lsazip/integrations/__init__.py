"""Adapters that teach other libraries about .lsz. Nothing happens until `register` is called."""
