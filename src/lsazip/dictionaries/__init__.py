"""Small records, each compressed alone under a trained model."""
