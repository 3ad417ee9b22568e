"""The spellings that `composite` undoes. Behaviour frozen."""
