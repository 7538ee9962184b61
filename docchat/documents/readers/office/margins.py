"""Headers, footers and comments of docx and OpenDocument files, which anydoc drops or runs into the text."""

import re
from collections.abc import Iterator

from docchat.documents.readers.office.package import Package, attribute, paragraphs

_ANNOTATION = re.compile(rb"<office:annotation[ >].*?</office:annotation>", re.DOTALL)


def word_margins(package: Package) -> Iterator[str]:
    """Yield a Word file's headers, footers and comments.

    >>> list(word_margins(Package(samples.docx("Terms", header="Draft"))))
    ['Header: Draft']
    """
    main = package.main_part()
    for kind in ("header", "footer"):
        for part in sorted(package.related(main, kind).values()):
            if text := "\n".join(paragraphs(package.xml(part))):
                yield f"{kind.title()}: {text}"
    for part in package.related(main, "comments").values():
        for comment in package.xml(part):
            yield f"Comment by {attribute(comment, 'author') or 'someone'}: {' '.join(paragraphs(comment))}"


def open_margins(package: Package) -> Iterator[str]:
    """Yield an OpenDocument file's headers, footers and comments.

    >>> list(open_margins(Package(samples.odt("Terms", footer="Draft", comment="Agreed"))))
    ['Footer: Draft', 'Comment: Agreed']
    """
    styles, content = package.xml("styles.xml"), package.xml("content.xml")
    for label, root, tags in (
        ("Header", styles, ("header", "header-first", "header-left")),
        ("Footer", styles, ("footer", "footer-first", "footer-left")),
        ("Comment", content, ("annotation",)),
    ):
        for element in (found for tag in tags for found in root.iterfind(f".//{{*}}{tag}")):
            for space in (*element.iterfind(".//{*}s"), *element.iterfind(".//{*}tab")):
                space.text = " "
            if text := " ".join("".join(each.itertext()) for each in element.iterfind(".//{*}p")).strip():
                yield f"{label}: {text}"


def without_comments(content: bytes) -> bytes:
    """Take the comments out of an OpenDocument's text.

    >>> without_comments(b"Terms<office:annotation>Agreed</office:annotation>")
    b'Terms'
    """
    return _ANNOTATION.sub(b"", content)
