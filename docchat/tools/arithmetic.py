"""Arithmetic on a parsed expression, in exact fractions where it can be. Nothing is ever executed."""

import ast
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from docchat.errors import DocchatError

LONGEST_EXPRESSION = 5_000
MOST_BITS = 10_000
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


def evaluate(expression: str) -> int | float:
    """Work out an expression, or say why not.

    >>> evaluate("2^10 × 3"), evaluate("sum([19.99, 0.01]) / 8"), evaluate("-1 < sqrt(pi) < 2")
    (3072, 2.5, True)
    >>> for expression in ("9**9**9", '__import__("os")', "2 +", "1,200 * 2", "log(-1)"):
    ...     try:
    ...         evaluate(expression)
    ...     except DocchatError as error:
    ...         print(error)
    The result is too large.
    Only numbers, + - * / // % **, comparisons and abs, min, max, sum, round, pow, sqrt, ... are allowed.
    That is not a whole expression.
    Write numbers without thousands separators.
    A function was given a value that it is not defined for.
    """
    text = expression.strip().replace("^", "**").translate(str.maketrans("×÷−", "*/-"))
    try:
        if len(text) > LONGEST_EXPRESSION:
            raise RecursionError
        value = _value(ast.parse(text, mode="eval").body)
        return value if isinstance(value, bool) else int(value) if value.denominator == 1 else float(value)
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


def _value(node: ast.expr) -> Fraction | bool:
    """Evaluate one node, from the few kinds that are allowed.

    >>> _value(ast.parse("0.1 * 3", mode="eval").body)
    Fraction(3, 10)
    """
    match node:
        case ast.Constant(value=int() | float() as number):
            return _exact(number)
        case ast.Name(id=name) if name in _CONSTANTS:
            return _exact(_CONSTANTS[name])
        case ast.BinOp(op=ast.Pow()):
            return _exact(_power(_value(node.left), _value(node.right)))
        case ast.BinOp() if type(node.op) in _OPERATORS:
            return _exact(_OPERATORS[type(node.op)](_value(node.left), _value(node.right)))
        case ast.UnaryOp() if type(node.op) in _OPERATORS:
            return _exact(_OPERATORS[type(node.op)](_value(node.operand)))
        case ast.Compare() if all(type(each) in _OPERATORS for each in node.ops):
            values = [_value(each) for each in (node.left, *node.comparators)]
            return all(_OPERATORS[type(each)](*values[at : at + 2]) for at, each in enumerate(node.ops))
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(ast.Name(id="math"), name), keywords=[]) if (
            name in _FUNCTIONS
        ):
            items = [
                item for each in node.args for item in (each.elts if isinstance(each, ast.List | ast.Tuple) else [each])
            ]
            return _exact(_FUNCTIONS[name](*map(_value, items)))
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
    scale = Fraction(10) ** max(-300, min(300, int(places)))
    return math.floor(abs(number) * scale + Fraction(1, 2)) / scale * (1 if number >= 0 else -1)
