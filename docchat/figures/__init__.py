"""The figure check: which numbers and dates in a model's answer no source backs."""

from docchat.figures.checker import Background, unbacked

__all__ = ["Background", "unbacked"]
