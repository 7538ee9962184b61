"""Summaries of documents: their main sections, the sentences that tell most, and what a model is given to read."""
