"""Questions to suggest on the first screen, in forms that quote mode answers from what the folder is seen to hold."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, zip_longest

from docchat.documents import Document, Library
from docchat.documents.endings import is_sheet
from docchat.documents.notation import CELL_BREAK
from docchat.documents.outlines.rows import usual_separator
from docchat.utils.job import Job
from docchat.workspace import Entry, Workspace
from docchat.workspace.mentions import mention
from docchat.workspace.walk import Walk

HOW_MANY = 3
MOST_SEEN, MOST_OPENED = 1_000, 30
LARGEST_TEXT, LARGEST_DOCUMENT = 1_000_000, 20_000_000
MOST_CHARACTERS = 200_000
SAMPLE_ROWS, MOST_GROUPS = 60, 12
LONGEST_QUESTION = 80
_PROSE = (".pdf", ".docx", ".doc", ".odt", ".rtf", ".pptx", ".epub", ".md", ".txt", ".rst")
_NOT_CONTENT = re.compile(r"(?i)(?:^|/)(?:\.|tests?\b|test_|conftest|licen[cs]e|changelog|vendor/|_vendor/)")
_DEFINITION = re.compile(r"(?:class|def|function|func|fn|struct|interface) ([A-Za-z]\w{3,})")
_DEFINED_TERM = re.compile(r"[\"“]((?:[A-Z][a-z]+ ){1,2}[A-Z][a-z]+)[\"”] (?:shall mean|means)\b")
_NUMBERING = re.compile(r"(?i)^(?:(?:article|section|item|part|note|chapter) \w+\W+|[\d.]+\)? |[A-Z]\. )")
_TOPIC = re.compile(r"[a-z]{3,}(?: [a-z]{3,}){1,2}")
_EMPTY_WORDS = re.compile(r"\b(?:the|and|for|our|your|how|what|other|related|general|entire|work|contents|not)\b")
_SIMPLE_NAME = re.compile(r"[^\W\d_]{3,}(?: [^\W\d_]{2,})?")
_PLAIN_NUMBER = re.compile(r"-?[$£€]?\d[\d,]*(?:\.\d+)?(?: \([^%]*\))?")
_ADDS_UP = re.compile(r"\b(?:amount|cost|sales|revenue|spend|spending|quantity|qty|units|hours|profit|budget|paid)$")
_AVERAGES = re.compile(r"\b(?:price|salary|score|age|rate|rating|weight|height|temperature|pay|value)$")


def suggestions(library: Library, job: Job) -> list[str]:
    """Suggest up to three questions, of different kinds where there are several.

    Only text files and what the cache already holds are read, so there may be better ones once the index is built.

    >>> print(*suggestions(library, Job()), sep="\\n")
    What is this folder about?
    What is the total cost by region in @sales.csv?
    Where is shipping defined?
    """
    entries = _nearest_files(library.workspace, job)
    if not entries:
        return []
    documents = list(_at_hand(library, entries, job))
    sheets = [each for each in documents if is_sheet(each.path)]
    prose = [each for each in documents if each.path.lower().endswith(_PROSE)]
    code = [each for each in documents if each not in sheets and each not in prose]
    kinds = [
        [question for sheet in sheets for question in _sums(sheet)],
        [f"Where is {name} defined?" for name in _definitions(code)],
        [f"Which files mention “{topic}”?" for topic in _topics(prose)],
        [f"Where is “{term}” defined?" for term in _terms(prose)],
    ]
    if len(entries) > 1:
        kinds.append([f"What is {mention(each.path)} about?" for each in entries if each.path.lower().endswith(_PROSE)])
    kinds = [[question for question in kind if len(question) <= LONGEST_QUESTION] for kind in kinds]
    in_turn = [question for questions in zip_longest(*kinds) for question in questions if question]
    return ["What is this folder about?", *in_turn][:HOW_MANY]


def _nearest_files(workspace: Workspace, job: Job) -> list[Entry]:
    """List files from a walk of bounded length, those nearest the top first, without tests and licences.

    >>> [entry.path for entry in _nearest_files(workspace, Job())]
    ['notes.md', 'sales.csv', 'contracts/Acme MSA.txt', 'src/cart.py']
    """
    seen = 0

    def wanted(path: str, is_folder: bool) -> bool:
        """Take paths until enough have been seen."""
        nonlocal seen
        seen += 1
        return seen <= MOST_SEEN and not _NOT_CONTENT.search(path)

    files = Walk(workspace, wanted, job).run(str(workspace.root), "").files
    return sorted(files, key=lambda entry: entry.path.count("/"))


def _at_hand(library: Library, entries: Sequence[Entry], job: Job) -> Iterator[Document]:
    """Yield those of the first few files that need no reader and are quick to outline.

    >>> [each.path for each in _at_hand(library, [workspace.file("notes.md")], Job())]
    ['notes.md']
    """
    for entry in entries[:MOST_OPENED]:
        job.check()
        found = library.without_a_reader(entry) if entry.size <= LARGEST_DOCUMENT else None
        if isinstance(found, Document) and (found.kind != "text" or entry.size <= LARGEST_TEXT):
            yield found


def _opening(document: Document) -> str:
    """Give the start of a document's text.

    >>> _opening(library.open("sales.csv"))[:11]
    'region,cost'
    """
    text = ""
    for block in document.blocks():
        text += block.text + "\n"
        if len(text) > MOST_CHARACTERS:
            break
    return text[:MOST_CHARACTERS]


def _sums(sheet: Document) -> list[str]:
    """Ask for the total or the average of a column of figures, by a column of a few labels if there is one.

    >>> _ = Path("pay.csv").write_text("id;salary\\n1;300\\n2;500"); _sums(library.open("pay.csv"))
    ['What is the average salary in @pay.csv?']
    """
    columns = _columns(sheet)
    groups = [
        f" by {name}"
        for name, cells in columns.items()
        if 1 < len(set(cells)) <= MOST_GROUPS and not any(re.search(r"\d", cell) for cell in cells)
    ]
    for pattern, measure in ((_ADDS_UP, "total"), (_AVERAGES, "average")):
        for name, cells in columns.items():
            if pattern.search(name) and "total" not in name and all(map(_PLAIN_NUMBER.fullmatch, cells)):
                return [f"What is the {measure} {name}{''.join(groups[:1])} in {mention(sheet.path)}?"]
    return []


def _columns(sheet: Document) -> dict[str, list[str]]:
    """Give the first filled cells of each simply named column of a file's first table. Labels that repeat come first.

    >>> _columns(library.open("sales.csv"))
    {'region': ['North', 'South'], 'cost': ['10.50', '4.25']}
    """
    table = next(iter(sheet.structure.tables), None)
    if table is None or table.header_rows > 1:
        return {}
    most = min(SAMPLE_ROWS, table.end_line - table.line + 1)
    lines = [line for _, line in islice(sheet.lines(table.page, table.line), most)]
    rows = [line.split(CELL_BREAK) for line in lines]
    if sheet.kind == "text":
        with suppress(csv.Error):
            rows = list(csv.reader(lines, delimiter=usual_separator("\n".join(lines))[0] or ","))
    columns = {}
    for name, *cells in zip_longest(*rows, fillvalue=""):
        filled = [cell.strip() for cell in cells if cell.strip()]
        if filled and _SIMPLE_NAME.fullmatch(name := name.strip().lower().replace("_", " ")):
            columns[name] = filled
    return dict(sorted(columns.items(), key=lambda column: len(set(column[1])) == len(column[1])))


def _definitions(code: Sequence[Document]) -> list[str]:
    """List the names that some code defines once, classes first and then those that it uses most.

    >>> _definitions([library.open("src/cart.py")])
    ['shipping']
    """
    titles = [section.title for each in code for section in each.structure.sections if section.level == 1]
    found = [(title, named[1]) for title in titles if (named := _DEFINITION.fullmatch(title))]
    times_defined = Counter(name for _, name in found)
    uses = Counter(word for each in code for word in re.findall(r"\w+", _opening(each)))
    found.sort(key=lambda pair: (not pair[0].startswith("class"), -uses[pair[1]]))
    return [name for _, name in found if times_defined[name] == 1 and name != "main"][:HOW_MANY]


def _topics(prose: Sequence[Document]) -> list[str]:
    """List headings of two or three telling words, first those that most of the documents mention.

    >>> _ = Path("a.md").write_text("# Lease\\n## 4. Governing Law\\nOhio's.\\n## The end")
    >>> _topics([library.open("a.md")])
    ['governing law']
    """
    headings = Counter(
        topic
        for each in prose
        for section in each.structure.sections
        if _TOPIC.fullmatch(topic := _NUMBERING.sub("", section.title).strip(" .:").lower())
        and not _EMPTY_WORDS.search(topic)
        and section.title != each.structure.title
    )
    texts = [_opening(each).lower() for each in prose]
    commonest = [topic for topic, _ in headings.most_common(MOST_OPENED)]
    return sorted(commonest, key=lambda topic: -sum(topic in text for text in texts))[:HOW_MANY]


def _terms(prose: Sequence[Document]) -> list[str]:
    """List the terms that contracts define, the commonest first.

    >>> _ = Path("a.txt").write_text('"Business Day" means a weekday.'); _terms([library.open("a.txt")])
    ['Business Day']
    """
    terms = Counter(term for each in prose for term in _DEFINED_TERM.findall(_opening(each)))
    return [term for term, _ in terms.most_common(HOW_MANY)]
