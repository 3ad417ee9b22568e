"""The .lsz container, its blocks and its streams."""
