"""Count tables, rules and schemes. Behaviour frozen."""
