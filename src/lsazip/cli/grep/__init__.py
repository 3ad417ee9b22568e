"""lszgrep: the system's grep does the matching, and we decode for it."""
