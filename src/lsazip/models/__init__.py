"""Every kind of model that gives a text its bits, behind the interface in `model`."""
