"""The calculate tool."""

import json
from typing import Annotated

from docchat.errors import DocchatError
from docchat.tools.arithmetic import evaluate
from docchat.tools.base import Argument, Result, tool


@tool(mcp=True)
def calculate(expression: Annotated[str, Argument("text")]) -> Result:
    """Evaluate arithmetic, e.g. round(1200 * 1.05**3, 2).

    >>> print(calculate("2 + 2"), calculate("0.1 + 0.2"))
    {"result": 4} {"result": 0.3}
    >>> print(calculate("1/0"))
    {"error": "Division by zero."}
    """
    try:
        return Result(json.dumps({"result": evaluate(expression)}))
    except DocchatError as error:
        return Result(json.dumps({"error": str(error)}, ensure_ascii=False), error=str(error))
