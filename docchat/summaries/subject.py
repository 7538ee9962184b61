"""Which file or folder a request in plain words wants summarised."""

import re
from collections.abc import Sequence

from docchat.answers.inquiry import Inquiry
from docchat.folder import Folder
from docchat.search.language.english import DOCUMENT_NOUNS
from docchat.utils.job import Job
from docchat.workspace import select

_KIND = rf"(?:file|doc|pdf|{DOCUMENT_NOUNS})"
_FILLER = re.compile(
    r"the|this|these|that|those|it|them|my|our|me|us|for|of|in|please|whole|entire|full|all|here|briefly|s|annual"
)
_EVERYTHING = re.compile(r"folder|directory|project|repo|repository|everything|files|docs|documents")
_PART_OF_ONE = re.compile(r"(?i)\s(?:in|of|from)\s+(?:the|this|that|my|our)\b")


def _words(text: str) -> list[str]:
    """Split a name into runs of letters and of digits.

    >>> _words("AMD's 10-K")
    ['amd', 's', '10', 'k']
    """
    return re.findall(r"[^\W\d_]+|\d+", text.casefold())


def names_nothing(subject: str) -> bool:
    """Tell whether words only point, so that the conversation must say at what.

    >>> [names_nothing(text) for text in ("", "this for me", "this folder", "the lease")]
    [True, True, False, False]
    """
    return all(_FILLER.fullmatch(word) for word in _words(subject))


def candidates(folder: Folder, subject: str, mentioned: Sequence[str], in_view: str, job: Job) -> list[str]:
    """List the files or the folder that a subject may mean. With none it is a topic, and an ordinary question.

    `in_view` is the file that the conversation was last about, if there is one.

    >>> for subject in ("the Acme agreement", "the contracts", "this folder", "this file", "the notice period"):
    ...     print(candidates(folder, subject, [], "notes.md", Job()))
    ['contracts/Acme MSA.txt']
    ['contracts']
    ['.']
    ['notes.md']
    []
    """
    words = [word for word in _words(subject) if not _FILLER.fullmatch(word)]
    telling = [word for word in words if not re.fullmatch(f"{_KIND}s?", word) and not _EVERYTHING.fullmatch(word)]
    if mentioned:
        return [] if telling else list(mentioned)
    if subject and folder.workspace.exists(subject):
        return [subject]
    if not words:
        return [in_view or "."]
    paths = [entry.path for entry in select(folder.workspace, ".", job).files]
    name = " ".join(word for word in words if not _EVERYTHING.fullmatch(word))
    if not name:
        return ["."]
    folders = {path.rpartition("/")[0] for path in paths}
    if named := sorted(each for each in folders if " ".join(_words(each.rpartition("/")[2])) == name):
        return named
    if telling:
        return _called(words, paths) or _called(telling, paths) or _titled(folder, subject, job)
    if name.endswith("s"):  # As in "these reports".
        return ["."]
    if in_view and "this" in _words(subject):
        return [in_view]
    return _called(words, paths) or ([in_view] if in_view else paths)


def _called(words: Sequence[str], paths: Sequence[str]) -> list[str]:
    """List the files that have all of some words in their paths.

    >>> _called(["lease", "2"], ["Lease v2.pdf", "lease v1.pdf", "release 2.md"])
    ['Lease v2.pdf']
    """
    return [path for path in paths if set(words) <= set(_words(path))]


def _titled(folder: Folder, subject: str, job: Job) -> list[str]:
    """List the documents that a subject such as "the Vermont contract" names by their titles or parties."""
    if not re.search(rf"(?i)\b{_KIND}$", subject) or _PART_OF_ONE.search(subject):
        return []
    return sorted(Inquiry(folder, subject).understand(job).paths)
