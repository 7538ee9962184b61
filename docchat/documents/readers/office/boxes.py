"""Readies odt and EPUB files for anydoc, which would drop some boxes and run other text together."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from docchat.documents.notation import raised
from docchat.documents.readers.office.package import Package, local

_DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_PARAGRAPH = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}p"
_SHAPES = ("custom-shape", "rect", "ellipse", "circle", "polygon", "caption")
_STYLE = re.compile(rb'<style:style style:name="([^"]*)"[^>]*>\s*(<[^/][^>]*>)')
_SPAN = re.compile(rb'(<text:span text:style-name="([^"]*)">)([-+\d]+)(?=</)')
_DIVISION = re.compile(rb"<(/?)(?:div|dt|dd)\b[^<>]*>")
_SUPERSCRIPT = re.compile(rb"(<sup\b[^<>]*>(?:<a\b[^<>]*>)?)([-+\d]+)(?=<)")


def with_frames(content: bytes) -> bytes:
    """Make each of an odt's shapes a text box, and put those anchored to a page in a paragraph.

    >>> data = samples.open_document("text", "<draw:rect><text:p>Sale</text:p></draw:rect>")
    >>> [local(each.tag) for each in ElementTree.fromstring(with_frames(Package(data).read("content.xml"))).iter()]
    ['document-content', 'body', 'text', 'p', 'frame', 'text-box', 'p']
    """
    if b"<draw:" not in content:
        return content
    root = ElementTree.fromstring(content)
    for shape in [each for name in _SHAPES for each in root.iter(_DRAW + name)]:
        box = Element(_DRAW + "text-box")
        box.extend([child for child in shape if local(child.tag) in ("p", "list")])
        shape.tag, shape[:] = _DRAW + "frame", [box]
    for body in root.iterfind("{*}body/{*}text"):
        for index, child in enumerate(body):
            if child.tag.startswith(_DRAW):
                body[index] = Element(_PARAGRAPH)
                body[index].append(child)
    return bytes(ElementTree.tostring(root, "utf-8"))


def with_raised_digits(content: bytes) -> bytes:
    """Write the digits of an OpenDocument's superscripts raised.

    >>> with_raised_digits(b'<style:style style:name="T1"><p style:text-position="super 58%"/></style:style>'
    ...                    b'10<text:span text:style-name="T1">6</text:span>').decode()[-13:]
    '⁶</text:span>'
    """
    styles = {name for name, rest in _STYLE.findall(content) if re.search(rb'text-position="(?:super|[1-9])', rest)}
    return _SPAN.sub(
        lambda span: span[1] + raised(span[3].decode()).encode() if span[2] in styles else span[0], content
    )


def amend_epub(package: Package) -> bytes:
    """Return a book in which each division ends a line, and raised digits stay apart from a number.

    >>> b"<div>10<sup>&#8310;</sup></div><br/>" in amend_epub(Package(samples.epub("<div>10<sup>6</sup></div>")))
    True
    """
    changes = {}
    for name in package.names:
        if name.endswith(("html", ".htm", ".xml")):
            source = _DIVISION.sub(lambda tag: tag[0] + b"<br/>" if tag[1] else b"<br/>" + tag[0], package.read(name))
            changes[name] = _SUPERSCRIPT.sub(
                lambda run: run[1] + raised(run[2].decode()).encode("ascii", "xmlcharrefreplace"), source
            )
    return package.rewritten(changes)
