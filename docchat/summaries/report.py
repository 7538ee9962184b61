"""A summary as Markdown: a heading for each chapter, its cited points, and last what it covers."""

import re
from collections.abc import Mapping, Sequence

from docchat.answers.reply import paragraphs, plain
from docchat.citations import write
from docchat.documents.notation import CELL_BREAK
from docchat.search.passages import SECTION_BREAK, Hit
from docchat.summaries.material import Chapter, Material
from docchat.summaries.sentences import Sentence, most_telling
from docchat.utils.text import count, one_line
from docchat.workspace.walk import some

LONGEST_TITLE_LISTED = 50
_SCALE = re.compile(r"(?i)\([^()\n]*\b(?:thousands|millions|billions)\b[^()\n]*\)")
BY_QUOTING = "These are the most telling sentences, chosen without a model from all of the text."


def report(material: Material, written: Mapping[Chapter, Sequence[str]], method: str) -> str:
    """Write a summary. A chapter for which no model has `written` points gets its own most telling sentences.

    >>> from docchat.summaries.material import gather
    >>> print(report(gather(library, "notes.md", Job()), {}, BY_QUOTING))
    **Summary of Notes (notes.md)**
    <BLANKLINE>
    ### Notes
    <BLANKLINE>
    > [notes.md:3 "The launch is on 4 March."]
    <BLANKLINE>
    Covered: 1 of 1 section. These are the most telling sentences, chosen without a model from all of the text.
    """
    blocks = [f"**Summary of {plain(material.title)}**"]
    said: list[Sentence] = []
    silent = []
    for chapter in material.chapters:
        if points := written.get(chapter):
            body = "\n".join(f"- {point}" for point in points)
        else:
            # Files of a folder may rightly say the same, where one document only repeats itself.
            chosen = most_telling(chapter.sentences, chapter.wanted, [] if material.is_folder else said)
            chosen = chosen or most_telling(chapter.sentences, 1)
            said += chosen
            body = paragraphs(_quotes(chosen, chapter.part.title))
        if body:
            blocks += [f"### {plain(chapter.part.title)}", body]
        else:
            silent.append(chapter.part.title)
    return paragraphs([*blocks, _coverage(material, silent, method)])


def _quotes(sentences: Sequence[Sentence], title: str) -> list[str]:
    """Write each quote under the name of its subsection, without which "Revenue fell" may be of any segment."""
    blocks: list[str] = []
    before = None
    for sentence in sentences:
        hit, place = sentence.hit, sentence.place
        is_new = not before or before.section != hit.section
        headings = hit.section.split(SECTION_BREAK)
        if title in headings:
            del headings[: headings.index(title) + 1]
        headings = [heading for heading in headings if heading not in f"{title} {hit.title} {place.quote}"]
        if is_new and headings:
            blocks.append(f"*{plain(SECTION_BREAK.join(headings))}*")
        if CELL_BREAK in (place.quote or "") and (is_new or before and before.header != hit.header):
            blocks.append(plain(_caption(hit)))
        blocks.append(f"> {write(place)}")
        before = hit
    return blocks


def _caption(hit: Hit) -> str:
    r"""Put a table's header on one line, with the scale of its figures.

    >>> _caption(Hit("a.pdf", 1, 1, 3, "(In millions)\nYear | 2024\nSales | 9", header="Year | 2024"))
    'Year | 2024 · (In millions)'
    """
    lines = [line.strip("| ") for line in hit.header.split("\n")]
    scale = _SCALE.search(hit.text)
    if scale and scale[0] not in hit.header:
        lines.append(scale[0])
    return " · ".join(lines)


def _coverage(material: Material, silent: Sequence[str], method: str) -> str:
    r"""Say what the summary covers, how it was made, and what it leaves out.

    >>> from docchat.summaries.material import gather
    >>> _coverage(gather(library, "src", Job()), ["src/cart.py"], "Quoted.")
    'Covered: 0 of 1 file. Quoted. No sentence to quote in: src/cart.py. `/cat` shows any text, and `/table` a sheet.'
    """
    total = len(material.chapters)
    sentences = [f"Covered: {total - len(silent)} of {count(total, 'file' if material.is_folder else 'section')}."]
    sentences.append(method)
    if silent:
        sentences.append(f"No sentence to quote in: {_listed(silent)}.")
    if material.skipped:
        sentences.append(f"Passed over as boilerplate: {_listed(material.skipped)}.")
    if len(silent) == total:
        sentences.append("`/cat` shows any text, and `/table` a sheet.")
    return " ".join(sentences)


def _listed(titles: Sequence[str]) -> str:
    """Name the first few sections or files.

    >>> _listed(["Contents", "*Notes*"])
    'Contents, \\\\*Notes\\\\*'
    """
    return some([plain(one_line(title, LONGEST_TITLE_LISTED)) for title in titles])
