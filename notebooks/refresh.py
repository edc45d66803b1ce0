"""Run the notebooks and store their outputs. Run it with ``make notebooks``."""

import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

_SECONDS_FOR_A_CELL = 600
_WIDGET = "application/vnd.jupyter.widget-view+json"


def executed(path: Path) -> nbformat.NotebookNode:
    """Return a notebook run from its first cell, with no timings, progress bars or widgets."""
    notebook = nbformat.read(path, as_version=4)
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    client = NotebookClient(
        notebook,
        timeout=_SECONDS_FOR_A_CELL,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
    )
    client.execute(cwd=path.parent, env={**environment, "TQDM_DISABLE": "1"})
    # Without its kernel a widget shows only an error. The explorer's still stays.
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [one for one in cell.outputs if _WIDGET not in one.get("data", {})]
    return notebook


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        nbformat.write(executed(path), path)
