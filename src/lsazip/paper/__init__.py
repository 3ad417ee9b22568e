"""The tables and figures of the LSA paper, each a short declaration with its published values."""
