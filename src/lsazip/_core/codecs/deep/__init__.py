"""The contexts of `deep`, the slow and strong codec for any data. Behaviour frozen."""
