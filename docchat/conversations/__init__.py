"""Saved conversations: append-only, versioned, and readable by their owner alone."""
