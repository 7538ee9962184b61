"""From a user's file to a grid of text."""
