"""How each codec chooses to code a block. No decoder imports these, and they may change freely."""
