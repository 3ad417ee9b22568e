import dataclasses
import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from click.testing import CliRunner

import lsazip
from lsazip.cli.main import cli


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """A manifest like kjv's, for a short text on a local server."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "good.txt").write_text(
        "Header\n*** START OF X\n1:1 In the beginning.\n*** END OF X"
    )
    (tmp_path / "other.txt").write_text("Another text.")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield dataclasses.replace(
            lsazip.Corpus.named("kjv"),
            url=f"http://127.0.0.1:{server.server_port}/good.txt",
            tokens=4,
            token_sha256=hashlib.sha256(b"In the beginning .").hexdigest(),
        )
        server.shutdown()


def test_a_corpus_is_downloaded_once(corpus, tmp_path):
    with pytest.warns(UserWarning, match="downloading kjv"):
        assert lsazip.tokenize(corpus).texts() == ["In", "the", "beginning", "."]
    (tmp_path / "good.txt").unlink()
    assert lsazip.measure(corpus)["tokens"] == 4


@pytest.mark.parametrize(("name", "cause"), [("other", "checksum"), ("absent", "404.*--from")])
def test_a_bad_download_leaves_the_cache_as_it_was(corpus, name, cause):
    with pytest.raises(lsazip.LsazipError, match=cause):
        corpus.get(corpus.url.replace("good", name))
    assert not corpus.is_ready
    good = corpus.get().read_bytes()
    with pytest.raises(lsazip.LsazipError, match=cause):
        corpus.get(corpus.url.replace("good", name))
    assert [path.read_bytes() for path in corpus.path.parent.iterdir()] == [good]


def test_a_local_copy_stands_in_for_the_download(shared):
    def run(*arguments):
        return CliRunner().invoke(cli, arguments).stdout

    def ready():
        rows = json.loads(run("corpus", "list", "--format", "json"))
        return [row["name"] for row in rows if row["ready"]]

    assert ready() == ["python-docs"]
    assert "cache" in run("corpus", "get", "kjv", "--from", str(shared / "corpora/kjv.txt"))
    assert ready() == ["kjv", "python-docs"]
    [row] = json.loads(run("measure", "--corpus", "kjv", "--format", "json"))
    assert (row["file"], row["tokens"], row["alphabet"]) == ("kjv", 915_860, 100_000)


def test_python_docs_needs_no_download():
    corpus = lsazip.Corpus.named("python-docs")
    assert "assert" in lsazip.tokenize(corpus).texts()
    assert not corpus.path.exists()
    assert corpus.get().read_bytes() == corpus.open().read()
