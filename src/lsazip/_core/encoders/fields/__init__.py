"""The splitters and searches of the field codec. Free to change."""
