"""Jupyter notebooks: each cell's source and its printed results, without the encoded pictures."""

import json
import re
from typing import Any

from docchat.documents.charset import decode
from docchat.documents.markup import flowed_text
from docchat.documents.outlines.lines import nested
from docchat.documents.outlines.marked import markdown_headings
from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.composer import Composer
from docchat.documents.readers.tidy import tidy

_NOISE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|(?<=;base64,)[A-Za-z0-9+/=]{100,}")


def read_notebook(data: bytes, reading: Reading) -> Extracted:
    """Read a notebook of version 3 or 4. Its sections are the headings of its Markdown cells.

    >>> cell = {"cell_type": "code", "source": ["x = 6\\n", "x * 7"], "outputs": [{"text": "42"}]}
    >>> print(*read_notebook(json.dumps({"cells": [cell]}).encode(), Reading()).pages)
    [cell 1: code]
    x = 6
    x * 7
    [output]
    42
    """
    notebook = json.loads(decode(data)[0], strict=False)
    sheets = [notebook] if "cells" in notebook else notebook["worksheets"]
    composer = Composer()
    headings = []
    for number, cell in enumerate((cell for sheet in sheets for cell in sheet["cells"]), 1):
        kind = cell.get("cell_type", "raw")
        source = tidy(_NOISE.sub("", _joined(cell.get("source") or cell.get("input"))))
        lines = [f"[cell {number}: {kind}]", source]
        if outputs := [text for output in cell.get("outputs") or () if (text := _output(output))]:
            lines += ["[output]", *outputs]
        label_line = composer.add_prose(_NOISE.sub("", "\n".join(lines)))
        if kind == "markdown":
            headings += [(title, rank, label_line + line) for title, rank, line in markdown_headings(source)]
        elif kind == "heading":  # Version 3 has cells for them.
            headings.append((source, int(cell.get("level", 1)), label_line + 1))
    composer.sections = nested(headings)
    return composer.finished("notebook", headings[0][0] if headings else "")


def _output(output: dict[str, Any]) -> str:
    """Choose the most readable form of one result.

    >>> _output({"ename": "KeyError", "evalue": "'x'"})
    "KeyError: 'x'"
    >>> _output({"data": {"text/plain": "<HTML object>", "text/html": "<b>Done</b>"}})
    'Done'
    >>> _output({"data": {"text/plain": "<JSON object>", "application/json": [1]}})
    '[1]'
    """
    if "ename" in output:
        return "\n".join([*output.get("traceback", ()), f"{output['ename']}: {output.get('evalue', '')}"])
    forms = output.get("data", {})
    plain = _joined(output.get("text") or forms.get("text/plain"))
    if plain and not plain.startswith("<"):
        return plain
    if "application/json" in forms:
        return json.dumps(forms["application/json"], ensure_ascii=False)
    source = _joined(forms.get("text/markdown") or forms.get("text/latex"))
    return source or flowed_text(_joined(forms.get("text/html"))) or plain


def _joined(text: str | list[str] | None) -> str:
    r"""Join text that a notebook may store as a list of lines.

    >>> _joined(["a\n", "b\n"]), _joined(None)
    ('a\nb', '')
    """
    return "".join(text or ()).rstrip()
