"""Memory, maps, portable maths and the range coder. Behaviour frozen."""
