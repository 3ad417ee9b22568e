"""From files to tokens: reading, tokenizers and named corpora."""
