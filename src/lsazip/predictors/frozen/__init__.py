"""The part of the formats that is written in Python: archives and `encode`'s frames depend on it.

Code here may be tidied and added to, but what it computes for a model that has been released never
changes. tests/frozen holds the bits. Nothing here needs numpy or looks for a plugin.
"""
