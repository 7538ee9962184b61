"""What the ending of a file's name says of how to read it."""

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


def is_sheet(path: str) -> bool:
    """Tell by its name whether a file is rows of cells.

    >>> is_sheet("Pay.XLSX"), is_sheet("notes.md")
    (True, False)
    """
    return path.lower().endswith((".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods"))
