"""Building language models, dictionaries and priors."""
