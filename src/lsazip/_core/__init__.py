"""The compiled hot loops. Their sources are in cython_ext/."""
