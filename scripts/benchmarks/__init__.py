"""The cases that scripts/bench.py runs. `cases.py` lists them."""
