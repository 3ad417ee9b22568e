"""`llm`: a pretrained transformer as a codec. See docs/internals/llm.md."""
