"""`composite`: a block that is cut up or respelled, so that other codecs can do better."""
