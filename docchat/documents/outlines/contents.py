"""One document's outline, as lines for the user and as the most that fits in a model's room."""

from collections.abc import Sequence

from docchat.documents.document import Document
from docchat.documents.structure import Section
from docchat.utils.text import count, one_line
from docchat.utils.tokens import estimate

MODEL_TITLE_WIDTH = 60
NOTE_TOKENS = 20


def sections_of(document: Document) -> Sequence[Section]:
    """Give a document's sections; a workbook's are its sheets.

    >>> sections_of(Document(workspace.file("sales.csv"), "sheets", ["a"], paged=True, titles=["Pay"]))
    [Section(title='Pay', level=1, page=1, line=1)]
    """
    return document.structure.sections or [Section(name, 1, page, 1) for page, name in enumerate(document.titles, 1)]


def start_of(section: Section) -> str:
    """Write where a section starts, as a range does.

    >>> [start_of(Section("Fees", 1, page, line)) for page, line in ((None, 20), (3, 1), (3, 14))]
    ['20', 'p.3', 'p.3:14']
    """
    if section.page is None:
        return str(section.line)
    if section.line == 1:
        return f"p.{section.page}"
    return f"p.{section.page}:{section.line}"


def headline(document: Document) -> str:
    """Give a document's title, date and number of pages, as far as it has them.

    >>> headline(library.open("notes.md"))
    'Notes'
    """
    facts = [one_line(document.structure.title), document.structure.date]
    if document.paged:
        facts.append(count(document.page_count, {"sheets": "sheet", "slides": "slide"}.get(document.kind, "page")))
    return " · ".join(filter(None, facts))


def contents_lines(sections: Sequence[Section]) -> list[str]:
    """Write a line for each section: where it starts, and its title set in by its level.

    >>> contents_lines([Section("Fees", 1, None, 3), Section("Late fees", 2, None, 12)])
    ['3   Fees', '12    Late fees']
    """
    width = max((len(start_of(section)) for section in sections), default=0)
    return [f"{start_of(each):{width}}{'  ' * each.level}{one_line(each.title)}" for each in sections]


def fitted_contents(sections: Sequence[Section], room: int) -> str:
    """Write as much of an outline as fits in `room` tokens. Inner levels go first, so that it reaches the end.

    >>> sections = [Section(f"Clause {n}", level, None, n) for n in range(1, 200) for level in (1, 2, 2)]
    >>> print(fitted_contents(sections[:3], 100))
    1 Clause 1
    1  Clause 1
    1  Clause 1
    >>> print(fitted_contents(sections, 40))
    1 Clause 1
    ...
    1... Clause 1...
    (... of 597 sections shown)
    """
    lines = [f"{start_of(each)}{' ' * each.level}{one_line(each.title, MODEL_TITLE_WIDTH)}" for each in sections]
    costs = [estimate(line + "\n") for line in lines]
    if sum(costs) <= room:
        return "\n".join(lines)
    left = room - NOTE_TOKENS
    shown: list[int] = []
    for level in sorted({section.level for section in sections}):
        at_level = [index for index, section in enumerate(sections) if section.level == level]
        cost = sum(costs[index] for index in at_level)
        if cost > left:
            # Part of a level is taken evenly from all through the document.
            fitting = len(at_level) * max(left, 0) // cost
            shown += [at_level[step * len(at_level) // fitting] for step in range(fitting)]
            break
        shown += at_level
        left -= cost
    note = f"({len(shown):,} of {len(sections):,} sections shown)"
    return "\n".join([*(lines[index] for index in sorted(shown)), note])
