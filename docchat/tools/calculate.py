"""The calculate tool: arithmetic on a parsed expression, in exact fractions where it can be. Nothing is executed."""

import ast
import json
import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any

from docchat.errors import DocchatError
from docchat.tools.base import Argument, Result, tool

LONGEST_EXPRESSION = 5_000
MOST_EXPRESSIONS = 50
MOST_BITS = 10_000
MOST_PLACES = 300
SURE_PLACES = 6
"""A result is right to at least so many decimal places, however large it is."""
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "sum": lambda *numbers: sum(numbers),
    "round": lambda *numbers: _round(*numbers),
    "pow": lambda base, exponent: _power(base, exponent),
    **{name: getattr(math, name) for name in "sqrt exp log log2 log10 sin cos tan floor ceil".split()},
}
_CONSTANTS = {"pi": math.pi, "e": math.e}


@tool(mcp=True)
def calculate(expression: Annotated[str, Argument("text")]) -> Result:
    """Evaluate arithmetic, several at once: 12 * 1.05**3; 7 / 9

    >>> print(calculate("2 + 2"), calculate("0.1 + 0.2"))
    {"result": 4} {"result": 0.3}
    >>> print(calculate("12345678901234567.89 - 12345678901234567"))
    {"result": 0.89}
    >>> print(calculate("1/0"))
    {"error": "Division by zero."}
    >>> print(calculate("2 + 2; 1/0; 3 * 3"))
    {"results": [4, {"error": "Division by zero."}, 9]}
    >>> print(calculate("1;" * 99))
    {"error": "Give at most 50 expressions at once."}
    """
    expressions = _separate(expression)
    if len(expressions) > MOST_EXPRESSIONS:
        return _failure(f"Give at most {MOST_EXPRESSIONS} expressions at once.")
    results = [_outcome(each) for each in expressions]
    if len(results) > 1:
        error = results[0].error if all(result.error for result in results) else None
        return Result(f'{{"results": [{", ".join(result.text for result in results)}]}}', error=error)
    return results[0] if results[0].error else Result(f'{{"result": {results[0].text}}}')


def _separate(text: str) -> list[str]:
    r"""Split a text into expressions: at semicolons, and at line ends that are outside brackets.

    >>> _separate("1 + 1; (2 +\n 2)\n3;"), _separate(" ")
    (['1 + 1', ' (2 +\n 2)', '3'], [' '])
    """
    expressions, start, depth = [], 0, 0
    for mark in re.finditer(r"[(\[\]);]|(?<!\\)\n", text):
        if mark[0] in "([":
            depth += 1
        elif mark[0] in ")]":
            depth -= 1
        elif depth <= 0:
            expressions.append(text[start : mark.start()])
            start = mark.end()
    return [each for each in (*expressions, text[start:]) if each.strip()] or [text]


def _outcome(expression: str) -> Result:
    """Give one expression's value or error, as JSON.

    >>> _outcome("1 < 2").text
    'true'
    """
    try:
        return Result(_written(evaluate(expression)))
    except DocchatError as error:
        return _failure(str(error))


def _failure(message: str) -> Result:
    """Give an error both as JSON and as the result's error.

    >>> print(_failure("Division by zero."))
    {"error": "Division by zero."}
    """
    return Result(json.dumps({"error": message}, ensure_ascii=False), error=message)


def evaluate(expression: str) -> Fraction | bool:
    """Work out an expression, or say why not.

    >>> evaluate("2^10 × 3"), evaluate("sum([19.99, 0.01]) / 8"), evaluate("-1 < sqrt(pi) < 2")
    (Fraction(3072, 1), Fraction(5, 2), True)
    >>> for expression in ("9**9**9", '__import__("os")', "2 +", "1,200 * 2", "log(-1)", "1e999", "1+" * 9999):
    ...     try:
    ...         evaluate(expression)
    ...     except DocchatError as error:
    ...         print(error)
    The result is too large.
    Only numbers, + - * / // % **, comparisons and abs, min, max, sum, round, pow, sqrt, ... are allowed.
    That is not a whole expression.
    Write numbers without thousands separators.
    A function was given a value that it is not defined for.
    The result is too large.
    The expression is too long.
    """
    text = expression.strip().replace("^", "**").translate(str.maketrans("×÷−", "*/-"))
    try:
        if len(text) > LONGEST_EXPRESSION:
            raise RecursionError
        value = _value(ast.parse(text, mode="eval").body, text.encode().splitlines())
        if value.denominator != 1:
            float(value)  # A fraction too large for this could not be written either.
        return value
    except ZeroDivisionError:
        raise DocchatError("Division by zero.") from None
    except OverflowError:
        raise DocchatError("The result is too large.") from None
    except (RecursionError, MemoryError):
        raise DocchatError("The expression is too long.") from None
    except SyntaxError:
        raise DocchatError("That is not a whole expression.") from None
    except (ValueError, TypeError):
        raise DocchatError("A function was given a value that it is not defined for.") from None


def _written(value: Fraction | bool) -> str:
    """Write a result as a JSON value: as a float does, unless that would lose the first decimal places.

    >>> _written(Fraction(1, 3)), _written(Fraction("-12345678901234567.89")), _written(Fraction(4)), _written(True)
    ('0.3333333333333333', '-12345678901234567.89', '4', 'true')
    """
    if isinstance(value, bool):
        return json.dumps(value)
    if value.denominator == 1:
        return str(value)
    as_float = repr(float(value))
    if abs(Fraction(as_float) - value) < Fraction(1, 2 * 10**SURE_PLACES):
        return as_float
    digits = round(value * 10**SURE_PLACES)
    return str(Decimal(f"{digits}e-{SURE_PLACES}")).rstrip("0").removesuffix(".")


def _value(node: ast.expr, source: list[bytes]) -> Fraction | bool:
    """Evaluate one node, from the few kinds that are allowed; `source` is the lines that were parsed.

    >>> _value(ast.parse("0.1 * 3", mode="eval").body, [b"0.1 * 3"])
    Fraction(3, 10)
    """
    match node:
        case ast.Constant(value=float(number)) if 0 < number < math.inf:
            # The parser has rounded it to a float, so its digits are read again.
            digits = source[node.lineno - 1][node.col_offset : node.end_col_offset]
            return _exact(Fraction(Decimal(digits.decode())))
        case ast.Constant(value=int() | float() as number):
            return _exact(number)
        case ast.Name(id=name) if name in _CONSTANTS:
            return _exact(_CONSTANTS[name])
        case ast.BinOp(op=ast.Pow()):
            return _exact(_power(_value(node.left, source), _value(node.right, source)))
        case ast.BinOp() if type(node.op) in _OPERATORS:
            return _exact(_OPERATORS[type(node.op)](_value(node.left, source), _value(node.right, source)))
        case ast.UnaryOp() if type(node.op) in _OPERATORS:
            return _exact(_OPERATORS[type(node.op)](_value(node.operand, source)))
        case ast.Compare() if all(type(each) in _OPERATORS for each in node.ops):
            values = [_value(each, source) for each in (node.left, *node.comparators)]
            return all(_OPERATORS[type(each)](*values[at : at + 2]) for at, each in enumerate(node.ops))
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(ast.Name(id="math"), name), keywords=[]) if (
            name in _FUNCTIONS
        ):
            items = []
            for argument in node.args:
                items += argument.elts if isinstance(argument, ast.List | ast.Tuple) else [argument]
            return _exact(_FUNCTIONS[name](*(_value(item, source) for item in items)))
        case ast.Tuple():
            raise DocchatError("Write numbers without thousands separators.")
    raise DocchatError(f"Only numbers, + - * / // % **, comparisons and {', '.join(_FUNCTIONS)} are allowed.")


def _exact(number: int | float | Fraction) -> Fraction:
    """Take a number as it is written in decimal, and keep its size in bounds.

    >>> _exact(0.1)
    Fraction(1, 10)
    """
    if number in (math.inf, -math.inf):
        raise OverflowError
    value = Fraction(repr(number)) if isinstance(number, float) else Fraction(number)
    is_unwieldy = max(value.numerator.bit_length(), value.denominator.bit_length()) > MOST_BITS
    return _exact(float(value)) if is_unwieldy else value


def _power(base: Fraction | bool, exponent: Fraction | bool) -> Any:
    """Raise to a power: exactly if that is cheap, else in floating point, which overflows at once.

    >>> _power(Fraction(1, 2), Fraction(3)), _power(Fraction(9), Fraction(1, 2))
    (Fraction(1, 8), 3.0)
    """
    bits = max(base.numerator.bit_length(), base.denominator.bit_length()) * abs(Fraction(exponent))
    return base**exponent if bits <= 2 * MOST_BITS else math.pow(base, exponent)


def _round(number: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    """Round halves away from zero, as people do with money.

    >>> float(_round(Fraction("2.665"), Fraction(2)))
    2.67
    """
    scale = Fraction(10) ** max(-MOST_PLACES, min(MOST_PLACES, int(places)))
    rounded = math.floor(abs(number) * scale + Fraction(1, 2)) / scale
    return rounded if number >= 0 else -rounded
