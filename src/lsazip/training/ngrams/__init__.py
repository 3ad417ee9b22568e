"""From text or an ARPA file to a stored n-gram model, in bounded memory."""
