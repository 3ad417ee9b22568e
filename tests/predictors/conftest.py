import json

import pytest

import lsazip


@pytest.fixture(scope="session")
def vectors(shared):
    return json.loads((shared / "vectors" / "lsa.json").read_text())


@pytest.fixture(scope="session")
def bible(shared):
    return lsazip.tokenize(shared / "corpora" / "kjv.txt", tokens="kjv").ids
