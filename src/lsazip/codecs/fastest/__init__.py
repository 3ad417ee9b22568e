"""`fastest`: static tables over words, columns or bytes. It takes any data."""
