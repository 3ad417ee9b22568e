"""What the machine offers: cores, memory, atomic files and workers."""
