"""What a reader sees before running anything."""

import re
import subprocess
import sys
from statistics import median


def test_shape(lesson):
    cells = lesson.notebook.cells
    lines = [len(cell.source.splitlines()) for cell in cells if cell.cell_type == "code"]
    assert median(lines) <= 5 and max(lines) <= 20
    assert all(cell.metadata.slideshow.slide_type for cell in cells)
    assert lesson.path.stat().st_size < 2e6
    assert "widgets" not in lesson.notebook.metadata


def test_executed_in_order_and_cleanly(lesson):
    code = [cell for cell in lesson.notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for output in (output for cell in code for output in cell.outputs):
        assert output.output_type != "error" and output.get("name") != "stderr"
        assert "could not be drawn" not in output.get("data", {}).get("text/html", "")
        if "image/png" in output.get("data", {}):
            assert output.metadata["image/png"]["alt"]


def test_stored_source_is_todays(lesson):
    for cell, shown in zip(lesson.notebook.cells, lesson.shown, strict=True):
        if cell.cell_type == "code" and "show_source(" in cell.source:
            stored = cell.outputs[-1].data["text/plain"]
            assert stored == shown.formats["text/plain"], "Run the notebook again, and save it."


def test_links_lead_somewhere(lesson):
    prose = "\n".join(c.source for c in lesson.notebook.cells if c.cell_type == "markdown")
    for target in re.findall(r"\]\(([\w./]+)\)", prose):
        assert (lesson.path.parent / target).exists()


def test_says_how_to_install_the_course(lesson):
    first = next(cell for cell in lesson.notebook.cells if cell.cell_type == "code")
    bare_python = [sys.executable, "-I", "-S", "-c", first.source]  # sees no installed package
    message = subprocess.run(bare_python, capture_output=True, text=True).stderr.splitlines()[-1]
    assert "No module named 'course_lib'" in message and "%pip install" in message
