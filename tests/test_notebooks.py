from pathlib import Path

import nbformat
import pytest

from notebooks.refresh import executed

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def assert_clean_with_a_picture(notebook):
    assert not [one for one in outputs(notebook) if "stderr" in (one.get("name"), one.output_type)]
    # A figure is an output of its own, and a result holds its picture in its HTML.
    assert any("image/png" in str(output.get("data")) for output in outputs(notebook))
    written = nbformat.writes(notebook)
    assert "vnd.jupyter.widget" not in written
    # An explorer shows its errors in place, so they would not stop a run.
    assert 'role=\\"alert' not in written


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_each_is_stored_with_its_outputs_under_a_megabyte(path):
    assert path.stat().st_size < 1_000_000
    assert_clean_with_a_picture(nbformat.read(path, as_version=4))


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_each_runs(path):
    assert_clean_with_a_picture(executed(path))
