"""Searching files for a regular expression."""
