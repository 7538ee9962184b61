"""From a grid of text to a header and typed columns."""
