"""The field codec: tables, JSON lines and logs. Behaviour frozen."""
