"""A block as words: their spellings and their layout. Behaviour frozen."""
