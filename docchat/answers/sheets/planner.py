"""Decides whether a question is one for a spreadsheet, and which sheet answers it."""

import re
from collections.abc import Sequence

from docchat.answers.sheets import vocabulary as english
from docchat.answers.sheets.candidates import rank_files
from docchat.answers.sheets.outcomes import SheetPlan, Unclear
from docchat.answers.sheets.vocabulary import AskedWord, words_of
from docchat.folder import Folder
from docchat.utils.job import Job

MOST_WORDS = 30
MOST_FILES_LOADED = 12
_CUE_PHRASE = re.compile(
    r"\bnumber of\b|(?:^|\bthe )mean \w|\bwhat (?:did|have|has) .*\b(?:spen[dt]|earn(?:ed)?)\b", re.IGNORECASE
)
_LOOKUP = re.compile(r"\bhow much (?:is|are|do|does|will|would|(?:was|were) the)\b", re.IGNORECASE)
_ASKS_FOR_ALL = re.compile(r"\b(?:total|altogether|each|per|by)\b", re.IGNORECASE)
_IDLE_WORDS = re.compile(
    r"(?:(?<=cost)|(?<=costs)|(?<=charge)|(?<=charged)) us\b|\bso far\b|\bc(?:an|ould) you\b", re.IGNORECASE
)
_TOP = re.compile(r"(?<=\btop) ([1-9]\d?)\b", re.IGNORECASE)


def plan_question(
    folder: Folder, question: str, paths: Sequence[str] = (), job: Job | None = None
) -> SheetPlan | Unclear | None:
    """Give the query that answers a question, or what is unclear, or None if it is no question for a sheet.

    `paths` are the files, folders or globs to which the question is limited.

    >>> print(plan_question(folder, "How much did we spend in the North?").sql)
    select sum("cost") as "total cost" from t where "region" = 'North'
    >>> plan_question(folder, "When is the launch?"), plan_question(folder, "How many days of notice?")
    (None, None)
    """
    words = words_of(_TOP.sub("", _IDLE_WORDS.sub("", question)))
    if not _is_cued(question, words) or len(words) > MOST_WORDS:
        return None
    job = job or Job()
    ranked = rank_files(folder, words, paths, job)
    if not ranked:
        return None
    # Most questions have ended above, and need not wait for these to load.
    from docchat.answers.sheets.attempts import try_files
    from docchat.answers.sheets.query import Phrasing

    top = _TOP.search(question)
    form = Phrasing(bool(_LOOKUP.search(question)) and not _ASKS_FOR_ALL.search(question), int(top[1]) if top else 1)
    outcome = try_files(folder, [path for _, path in ranked[:MOST_FILES_LOADED]], words, form, job)
    if isinstance(outcome, SheetPlan) and len(ranked) > MOST_FILES_LOADED:
        scores = {path: score for score, path in ranked}
        if ranked[MOST_FILES_LOADED][0] >= scores[outcome.path]:
            outcome = Unclear(outcome.path, "Many files could answer that: name one.")
    if form.is_lookup and isinstance(outcome, Unclear):
        return None  # "How much is the rent?" is as likely to be answered by a sentence.
    return outcome


def _is_cued(question: str, words: Sequence[AskedWord]) -> bool:
    """Tell whether a question has a word for something to work out.

    >>> [_is_cued(text, words_of(text)) for text in ("number of orders", "order number", "what did we spend?")]
    [True, False, True]
    """
    if {word.stem for word in words} & english.OPERATIONS - {"number", "mean"}:
        return True
    return bool(_CUE_PHRASE.search(question))
