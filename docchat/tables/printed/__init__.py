"""The tables inside a PDF, Word, HTML or Markdown file, taken from the document's text."""
