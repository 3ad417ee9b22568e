N_LORE: int
