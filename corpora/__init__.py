"""One manifest for each named corpus. `lsazip.text.corpora` reads them."""
