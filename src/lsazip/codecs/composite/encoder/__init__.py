"""How `composite` chooses to cut up and respell a block. No decoder imports this."""
