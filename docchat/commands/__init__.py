"""Slash commands: reading them, completing them, and one file for each that is not a tool."""
