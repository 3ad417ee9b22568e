"""The count-based codecs: words as in `mix`, with their ids under a rule and a scheme."""
