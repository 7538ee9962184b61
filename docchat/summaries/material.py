"""Material: the file or folder that a summary is of, read and divided, with each part's sentences ranked."""

from collections.abc import Sequence
from dataclasses import dataclass

from docchat.documents import Library, Unreadable
from docchat.errors import DocchatError
from docchat.search.passages import Hit
from docchat.summaries.parts import Division, Portion, divide
from docchat.summaries.sentences import Sentence, points_for, ranked
from docchat.utils.job import Job
from docchat.workspace import Entry, select
from docchat.workspace.walk import some

MOST_FILES = 200
# A folder's summary shares this many points among its files, though each gets one, and none more than four.
POINTS_FOR_A_FOLDER, MOST_POINTS_FOR_A_FILE = 40, 4


@dataclass(frozen=True, eq=False)
class Chapter:
    """One heading of a summary: a part of a file, its sentences with the best first, and the points that it gets.

    >>> (chapter,) = gather(library, "notes.md", Job()).chapters
    >>> chapter.part.title, chapter.wanted, len(chapter.best_passages())
    ('Notes', 1, 1)
    """

    entry: Entry
    part: Portion
    sentences: Sequence[Sentence]
    wanted: int

    def best_passages(self) -> list[Hit]:
        """List the passages, the one with the most telling sentence first."""
        return list(dict.fromkeys([*(sentence.hit for sentence in self.sentences), *self.part.hits]))


@dataclass(frozen=True)
class Material:
    """All that there is to summarise. A folder has a chapter for each file.

    `skipped` names the sections of boilerplate, and `notices` say what could not be read.

    >>> material = gather(library, ".", Job())
    >>> material.is_folder, len(material.chapters), material.notices
    (True, 5, ['read 5 of 6 files; not read: .env (secret)'])
    """

    title: str
    is_folder: bool
    chapters: Sequence[Chapter]
    skipped: Sequence[str]
    notices: Sequence[str]


def gather(library: Library, path: str, job: Job) -> Material:
    """Read a file, or the files of a folder or a glob.

    >>> gather(library, "*.pdf", Job())
    Traceback (most recent call last):
    docchat.errors.DocchatError: There is nothing to summarise: no file matches *.pdf; **/ looks in subfolders too.
    """
    listing = select(library.workspace, path, job)
    if listing.is_one_file or listing.glob and len(listing.files) == 1 and not listing.skipped:
        return _of_document(divide(library.read(listing.files[0], job), job), job)
    chapters, unread, gaps = [], [], []
    files = listing.files[:MOST_FILES]
    most = max(1, min(MOST_POINTS_FOR_A_FILE, POINTS_FOR_A_FOLDER // max(1, len(files))))
    for done, entry in enumerate(files):
        job.progress("reading", done, len(files))
        try:
            division = divide(library.read(entry, job), job).as_one_part()
        except Unreadable as error:
            unread.append((entry.path, error.reason))
            continue
        (part,), (sentences,) = division.parts, ranked(division.parts, job)
        chapters.append(Chapter(entry, part, sentences, min(most, points_for(part, part.size))))
        gaps += [f"{entry.path}: {gap}" for gap in division.gaps]
    unread += [(entry.path, f"past the first {MOST_FILES}") for entry in listing.files[MOST_FILES:]]
    notices = [notice.replace("searched", "read", 1) for notice in listing.coverage(unread)]
    if not chapters:
        raise DocchatError(f"There is nothing to summarise: {'; '.join(notices) or f'{path} has no files'}.")
    title = library.workspace.root.name if path == "." else path
    return Material(title, True, chapters, [], notices + ([some(gaps)] if gaps else []))


def _of_document(division: Division, job: Job) -> Material:
    """Make a chapter of each main section."""
    path = division.entry.path
    if not division.parts:
        raise DocchatError(f"There is nothing to summarise: {path} has no text.")
    pairs = zip(division.parts, ranked(division.parts, job))
    size = sum(part.size for part in division.parts)
    chapters = [Chapter(division.entry, part, sentences, points_for(part, size)) for part, sentences in pairs]
    title = f"{division.title} ({path})" if division.title else path
    return Material(title, False, chapters, division.skipped, [f"{path}: {gap}" for gap in division.gaps])
