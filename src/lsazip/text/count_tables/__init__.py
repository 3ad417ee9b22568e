"""Tables of words and counts, as people and programs write them. `count_files` reads one."""
