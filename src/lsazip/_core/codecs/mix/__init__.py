"""The contexts of `mix`. Behaviour frozen."""
