"""`fields`: tables, JSON lines, SQL rows and logs, with each value predicted from other values."""
