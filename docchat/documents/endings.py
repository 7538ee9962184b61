"""What the ending of a text file's name says of how to read it."""

MARKDOWN_ENDINGS = (".md", ".markdown", ".mdx")


def is_delimited(path: str) -> bool:
    """Tell whether every line of a file is a row.

    >>> is_delimited("Sales.CSV"), is_delimited("notes.md")
    (True, False)
    """
    return path.lower().endswith((".csv", ".tsv"))


def is_markdown(path: str) -> bool:
    """Tell whether a file is Markdown.

    >>> is_markdown("README.MD"), is_markdown("notes.txt")
    (True, False)
    """
    return path.lower().endswith(MARKDOWN_ENDINGS)
