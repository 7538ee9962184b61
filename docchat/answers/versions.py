"""Which two files a request to compare means: by mentions, by words of their names, or as the only two there are."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from docchat.search.language.english import DOCUMENT_NOUNS
from docchat.utils.job import Job
from docchat.workspace import Workspace, select

MOST_FITTING = 3
"""The files that two names may fit between them: one each, and one that both fit."""
_LATER = frozenset("new final signed executed revised amended updated latest after".split())
_BETWEEN = re.compile(r"(?i)(?:^|\s)(?:and|with|to|vs\.?|versus|against|differs? from|different from)(?=\s|$)")
_FILLER = re.compile(
    r"the|this|these|those|them|they|my|our|two|2|both|between|from|in|of|for|me|please|here|folder|differ|different"
    rf"|compare|each|other|(?:file|doc|document|version|draft|one|sheet|spreadsheet|pdf|{DOCUMENT_NOUNS})s?|copies"
)


def files_to_compare(workspace: Workspace, subject: str, mentioned: Sequence[str], job: Job) -> list[str] | None:
    """List the files meant, which are not two if that is unclear. None means that something else is to be compared.

    >>> files_to_compare(workspace, "the notes with", ["sales.csv"], Job())
    ['notes.md', 'sales.csv']
    >>> files_to_compare(workspace, "the cost in May and June", [], Job()) is None
    True
    """
    listed = {path: select(workspace, path, job) for path in mentioned or ["."]}
    if _is_filler(_BETWEEN.sub(" ", subject)):
        if len(mentioned) > 1:
            return list(mentioned)
        (listing,) = listed.values()
        return sorted((entry.path for entry in listing.files if not _is_hidden(entry.path)), key=_age)
    named = [path for path, listing in listed.items() if listing.is_one_file]
    if len(named) > 1:
        return None
    if named:
        listed = {".": select(workspace, ".", job)}
    paths = [entry.path for listing in listed.values() for entry in listing.files if entry.path not in named]
    for first, second in _halves(subject):
        # A mention has been taken out of the text, so its half is the one that says nothing.
        sides = [named if named and _is_filler(half) else _called(half, paths) for half in (first, second)]
        if all(sides) and set(named) <= {*sides[0], *sides[1]}:
            return _likeliest_pair(*sides)
    return None


def _age(path: str) -> tuple[bool, list[tuple[int, str]]]:
    """Sort the older version first, as far as names tell.

    >>> sorted(["a final.pdf", "a v10.docx", "a v9.docx"], key=_age)
    ['a v9.docx', 'a v10.docx', 'a final.pdf']
    """
    words = _words(PurePath(path).stem)
    return bool(_LATER.intersection(words)), [(len(word) if word.isdigit() else 0, word) for word in words]


def _halves(subject: str) -> list[tuple[str, str]]:
    """List the ways to part two names: at a word such as "and", or else at any space.

    >>> _halves("v1 vs. v2"), _halves("v1 v2")
    ([('v1', ' v2')], [('v1', 'v2')])
    """
    joints = list(_BETWEEN.finditer(subject)) or list(re.finditer(" ", subject))
    return [(subject[: joint.start()], subject[joint.end() :]) for joint in joints]


def _called(name: str, paths: Sequence[str]) -> list[str]:
    """List the files that have all of a name's telling words in their paths, and of those, the ones that have most.

    >>> _called("the Lease v2", ["lease-v1.pdf", "lease_V2.pdf", "loan v2.pdf"])
    ['lease_V2.pdf']
    """
    words = set(_words(name))
    telling = {word for word in words if word.isdigit() or not _FILLER.fullmatch(word)}
    scores = {}
    for path in paths:
        own = set(_words(path))
        if telling <= own and words & own:
            is_whole_name = set(_words(PurePath(path).stem)) <= words
            scores[path] = len(words & own), is_whole_name
    best = max(scores.values(), default=None)
    return [path for path, score in scores.items() if score == best]


def _likeliest_pair(firsts: list[str], seconds: list[str]) -> list[str]:
    """Give the two files if each name fits only one, once a file that the other name needs is left out.

    >>> _likeliest_pair(["a.pdf", "a signed.pdf"], ["a signed.pdf"]), _likeliest_pair(["a", "b"], ["c"])
    (['a.pdf', 'a signed.pdf'], [])
    """
    if len(firsts) + len(seconds) > MOST_FITTING:
        return []
    pairs = [[first, second] for first in firsts for second in seconds if first != second]
    return pairs[0] if len(pairs) == 1 else []


def _words(text: str) -> list[str]:
    """Split a name into runs of letters and of digits.

    >>> _words("Lease_v2.PDF")
    ['lease', 'v', '2', 'pdf']
    """
    return re.findall(r"[^\W\d_]+|\d+", text.casefold())


def _is_filler(text: str) -> bool:
    """Tell whether words name no file in particular.

    >>> _is_filler("between these two contracts"), _is_filler("the rent")
    (True, False)
    """
    return all(_FILLER.fullmatch(word) for word in _words(text))


def _is_hidden(path: str) -> bool:
    """Tell whether a file is one that a folder's owner does not see in it.

    >>> _is_hidden(".github/test.yml"), _is_hidden("a.md")
    (True, False)
    """
    return any(part.startswith(".") for part in PurePath(path).parts)
