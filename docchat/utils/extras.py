"""Optional features: what to install when one is missing, and how to load them."""

import os
import re
import shlex
import sys
from importlib.util import find_spec

from docchat.errors import DocchatError


def require_extra(extra: str, *modules: str) -> None:
    """Say exactly what to install unless all of an extra's modules are there; nothing is imported.

    >>> require_extra("voice", "absent_module")
    Traceback (most recent call last):
    docchat.errors.DocchatError: This needs the voice extra: in docchat's checkout, run ...pip install ".[voice]"
    """
    if not all(find_spec(module) for module in modules):
        raise DocchatError(
            f"This needs the {extra} extra: in docchat's checkout, run "
            f'{python_command(sys.executable, sys.platform)} -m pip install ".[{extra}]"'
        )


def python_command(python: str, platform: str) -> str:
    r"""Write a Python's path as the start of a command that the system's shells will run.

    >>> print(python_command(r"C:\Jo Ng\python.exe", "win32"), python_command("/jo ng/python", "linux"))
    C:\"Jo Ng"\python.exe '/jo ng/python'
    """
    if platform != "win32":
        return shlex.quote(python)
    # cmd knows no single quotes, and PowerShell takes a line that starts with a quote for a mere string.
    names = python.split("\\")
    return "\\".join(name if re.fullmatch(r"[\w.:-]*", name) else f'"{name}"' for name in names)


def turn_off_telemetry() -> None:
    """Stop ONNX Runtime reporting to Microsoft, as it does by default; call this before it is imported.

    >>> turn_off_telemetry(); os.environ["ORT_DISABLE_TELEMETRY"]
    '1'
    """
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
