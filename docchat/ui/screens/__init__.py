"""Whole screens, and the choice among them."""
