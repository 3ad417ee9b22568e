"""`english`: context mixing that starts from a prior, the shipped one or a user's own."""
