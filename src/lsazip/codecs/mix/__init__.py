"""`mix`: context mixing over words, or over bytes where those do not suit. It takes any data."""
