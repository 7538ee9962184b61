"""Which tests cannot run on this system, or without an extra that has no wheel for it. Each skips with its reason."""

import sys
from importlib.util import find_spec

import pexpect
import pytest

IS_WINDOWS = sys.platform == "win32"
needs_signals = pytest.mark.skipif(IS_WINDOWS, reason="Windows has no signals or process groups")
needs_unix_modes = pytest.mark.skipif(IS_WINDOWS, reason="Windows has no Unix file modes")

# The starts of the names of the tests and doctests that need the voice extra.
VOICE_TESTS = ("docchat/voice/", "docchat/ui/voice.py", "tests/test_voice.py", "tests/test_app.py::test_voice")


def _no_terminal(*arguments, **options):
    """Skip the test that wants a pseudo-terminal."""
    pytest.skip("Windows has no Unix pseudo-terminal")


def skip_what_cannot_run(items):
    """Mark the tests of voice where it is not installed, and have any test that opens a terminal skip on Windows."""
    if IS_WINDOWS:
        pexpect.spawn = _no_terminal
    if find_spec("pocketsphinx"):
        return
    for item in items:
        examples = item.dtest.examples if isinstance(item, pytest.DoctestItem) else []
        uses_audio = "groq_audio" in item.fixturenames or any("groq_audio" in each.source for each in examples)
        if uses_audio or item.nodeid.startswith(VOICE_TESTS):
            item.add_marker(pytest.mark.skip(reason="the voice extra is not installed"))
