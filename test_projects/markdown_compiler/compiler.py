"""Compile a subset of Markdown to HTML."""

import argparse
import html
import re
from pathlib import Path

BLOCK = re.compile(
    r"^```.*\n(?P<code>(?:.*\n)*?)```$"
    r"|^(?P<level>#{1,6}) +(?P<heading>.+)"
    r"|(?P<items>(?:^- .*\n?)+)"
    r"|(?P<paragraph>^.+(?:\n(?!#{1,6} |- |```).+)*)",
    re.MULTILINE,
)
SPANS = [
    (r"\*\*(.+?)\*\*", r"<strong>\1</strong>"),
    (r"\*(\S.*?)\*", r"<em>\1</em>"),
    (r"\[(.+?)\]\((https?://\S+?|[^\s:]+?)\)", r'<a href="\2">\1</a>'),
]


def compile_spans(text):
    """Compile emphasis, links and code spans; what is inside a code span stays as it is."""
    pieces = re.split(r"`([^`]+)`", html.escape(text))
    for pattern, replacement in SPANS:
        pieces[::2] = [re.sub(pattern, replacement, piece) for piece in pieces[::2]]
    pieces[1::2] = [f"<code>{piece}</code>" for piece in pieces[1::2]]
    return "".join(pieces)


def compile_block(block):
    """Compile one match of BLOCK."""
    if block["code"] is not None:
        return f"<pre><code>{html.escape(block['code'])}</code></pre>"
    if block["heading"]:
        tag = f"h{len(block['level'])}"
        return f"<{tag}>{compile_spans(block['heading'])}</{tag}>"
    if block["items"]:
        items = "".join(f"<li>{compile_spans(line[2:])}</li>\n" for line in block["items"].splitlines())
        return f"<ul>\n{items}</ul>"
    return f"<p>{compile_spans(block['paragraph'])}</p>"


def compile_markdown(source):
    """Compile a whole document."""
    return "\n".join(compile_block(block) for block in BLOCK.finditer(source))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    print(compile_markdown(parser.parse_args().file.read_text(encoding="utf-8")))
