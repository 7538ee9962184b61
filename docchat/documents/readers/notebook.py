"""Jupyter notebooks: each cell's source and its printed results, without the encoded pictures."""

import json
import re
from typing import Any

from docchat.documents.charset import decode
from docchat.documents.markup import flowed_text
from docchat.documents.readers.base import Extracted

_NOISE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|(?<=;base64,)[A-Za-z0-9+/=]{100,}")


def read_notebook(data: bytes) -> Extracted:
    """Read a notebook of version 3 or 4.

    >>> cell = {"cell_type": "code", "source": ["x = 6\\n", "x * 7"], "outputs": [{"text": "42"}]}
    >>> print(*read_notebook(json.dumps({"cells": [cell]}).encode()).pages)
    [cell 1: code]
    x = 6
    x * 7
    [output]
    42
    """
    notebook = json.loads(decode(data)[0], strict=False)
    sheets = [notebook] if "cells" in notebook else notebook["worksheets"]
    cells = []
    for number, cell in enumerate((cell for sheet in sheets for cell in sheet["cells"]), 1):
        lines = [f"[cell {number}: {cell.get('cell_type', 'raw')}]", _joined(cell.get("source") or cell.get("input"))]
        if outputs := [text for output in cell.get("outputs") or () if (text := _output(output))]:
            lines += ["[output]", *outputs]
        cells.append("\n".join(lines))
    return Extracted("notebook", [_NOISE.sub("", "\n\n".join(cells))])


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
