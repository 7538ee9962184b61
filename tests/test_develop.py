"""Setting up where some extra has no wheel. The installer is played by a function, since the real one downloads."""

import pytest

from scripts.develop import install

NO_WHEEL = "ERROR: No matching distribution found for pocketsphinx>=5.1"


def test_an_extra_with_no_wheel_is_left_out_and_the_rest_installed():
    """It is named, so that the user can be told."""
    installed = set()

    def attempt(extras):
        """Refuse any set that holds voice."""
        if "voice" in extras:
            return NO_WHEEL
        installed.update(extras)
        return ""

    assert install("test", attempt) == ["voice"]
    assert installed == {"dev", "semantic", "ocr", "serve", "mcp"}


def test_another_failure_is_not_taken_for_a_missing_wheel():
    """A full disk stops the set-up with the installer's own words, and so does a core package with no wheel."""
    with pytest.raises(SystemExit, match="No space left"):
        install("run", lambda extras: "No space left on device" if extras else "")
    with pytest.raises(SystemExit, match="could not be installed"):
        install("run", lambda extras: NO_WHEEL)
