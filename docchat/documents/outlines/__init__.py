"""Finds a document's title, date, sections and tables in its text, and lists them for a file or a folder."""
