"""`deep`: the streams of `mix`, under many more contexts and two layers of mixing."""
