"""Tests of docchat."""
