"""The figure check: which numbers and dates in a model's answer no source backs."""

from docchat.figures.checker import unbacked

__all__ = ["unbacked"]
