"""The example notebook runs, and shows tables, plots and shaded text."""

import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from traitlets.config import Config

NOTEBOOK = Path(__file__).resolve().parents[1] / "docs/study.ipynb"
SHADED_WORD = ' bits">interpreter</span>'


def test_the_notebook_runs_in_a_kernel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    # Jupyter picks ports before it binds them, and another test may take one in between.
    transport = "tcp" if sys.platform == "win32" else "ipc"
    notebook = nbformat.read(NOTEBOOK, 4)
    NotebookClient(
        notebook,
        config=Config(KernelManager={"transport": transport}),
        timeout=300,
        startup_timeout=300,
        iopub_timeout=300,  # after which it would drop a cell's output
        skip_cells_with_tag="neural",
        shutdown_kernel="immediate",
        resources={"metadata": {"path": tmp_path}},
    ).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.data for output in outputs if output.output_type == "execute_result"]
    pages = [data["text/html"] for data in shown if "text/html" in data]
    assert all(word in pages[0] for word in ("rank", "kneser-ney", "bits/byte", "xz -9"))
    assert sum("image/png" in data for data in shown) == 2
    assert sum(SHADED_WORD in page for page in pages) == 2
    assert all(word in pages[-1] for word in ("trigram", "english", "interpreter"))


def test_its_neural_cell_runs():
    """Here, where other tests load torch too. A kernel would take most of its time to."""
    for library in ("torch", "transformers"):
        pytest.importorskip(library, reason="the extra `transformers` is not installed")
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download("distilbert/distilgpt2", "model.safetensors")
    except OSError as error:
        pytest.skip(str(error).partition("\n")[0])
    names = {}
    for cell in nbformat.read(NOTEBOOK, 4).cells:
        if cell.cell_type == "code" and "study" not in cell.source and "plot" not in cell.source:
            exec(cell.source, names)
    assert SHADED_WORD in names["costs"]["distilgpt2"]._repr_html_()
    assert "distilgpt2" in names["columns"]
