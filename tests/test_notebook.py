"""The example notebook runs in a real kernel, and shows tables, plots and shaded text."""

from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).resolve().parents[1] / "docs/study.ipynb"


def missing_for_the_neural_cell():
    if not (find_spec("torch") and find_spec("transformers")):
        return "the extra `transformers` is not installed"
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download("distilbert/distilgpt2", "model.safetensors")
    except OSError as error:
        return str(error).partition("\n")[0]
    return None


def test_the_notebook_runs(tmp_path):
    notebook, missing = nbformat.read(NOTEBOOK, 4), missing_for_the_neural_cell()
    NotebookClient(
        notebook,
        timeout=300,
        skip_cells_with_tag="neural" if missing else "none",
        resources={"metadata": {"path": tmp_path}},
    ).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.data for output in outputs if output.output_type == "execute_result"]
    pages = [data["text/html"] for data in shown if "text/html" in data]
    assert all(word in pages[0] for word in ("rank", "kneser-ney", "bits/byte", "xz -9"))
    assert sum("image/png" in data for data in shown) == 2
    assert sum(' bits">interpreter</span>' in page for page in pages) == (2 if missing else 3)
    assert all(word in pages[-1] for word in ("trigram", "english", "interpreter"))
    if missing:
        pytest.skip(f"all ran but the neural cell: {missing}")
    assert "distilgpt2" in pages[-1]
