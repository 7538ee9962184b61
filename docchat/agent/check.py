"""The check of a reply inside a conversation: its citations, its figures, and the note that sends it back."""

from dataclasses import replace

from docchat.agent import prompts
from docchat.citations import check_all, nearest_line
from docchat.citations.computed import Background
from docchat.documents import Library
from docchat.events import Replied
from docchat.figures import unbacked
from docchat.places import Citation
from docchat.utils.job import Job
from docchat.utils.text import one_line

MOST_FAILURES_NAMED = 8
MOST_FIGURES_NAMED = 20
LONGEST_QUOTE, LONGEST_LINE = 120, 300


def checked(library: Library, reply: Replied, background: Background, job: Job) -> Replied:
    """Give a model's reply with its citations checked, and its unbacked figures listed.

    >>> reply = checked(library, Replied('It is on 5 March [notes.md:3 "The launch"].'), Background(), Job())
    >>> reply.citations[0].status, reply.unsupported
    ('verified', ('5 March',))
    """
    citations = tuple(check_all(library, reply.text, job, background.results, background.files))
    spans = tuple(unbacked(library, reply.text, citations, background, job))
    figures = tuple(dict.fromkeys(reply.text[start:end] for start, end in spans))
    return replace(reply, citations=citations, unsupported=figures, unsupported_spans=spans)


def correction_note(library: Library, reply: Replied, job: Job) -> str:
    """Tell a model what is wrong with its answer.

    >>> reply = checked(library, Replied('At 5 [notes.md:4 "closes at five"].'), Background(), Job())
    >>> print(correction_note(library, reply, job=Job()))
    These citations failed a check against the files:
    notes.md:4 "closes at five": these words are not in the file. Nearest: [notes.md:4 "The office closes at six."]
    These figures are not in the sentence or row cited for them, nor in a calculate or table result: 5
    ...
    """
    failed = [citation for citation in dict.fromkeys(reply.citations) if citation.status == "failed"]
    parts = []
    if failed:
        failures = (_failure(library, citation, job) for citation in failed[:MOST_FAILURES_NAMED])
        parts.append(prompts.FAILED_CITATIONS.format(failures="\n".join(failures)))
    if reply.unsupported:
        parts.append(prompts.UNBACKED_FIGURES.format(figures="; ".join(reply.unsupported[:MOST_FIGURES_NAMED])))
    return "\n".join([*parts, prompts.ANSWER_AGAIN])


def _failure(library: Library, citation: Citation, job: Job) -> str:
    """Word one failed citation: its place and quote, the reason, and the real line that is most like it.

    >>> _failure(library, check_all(library, "[plan.md:1]")[0], Job())
    'plan.md:1: no such file.'
    """
    place = citation.place
    line = str(place)
    if place.quote:
        line += f' "{one_line(place.quote, LONGEST_QUOTE)}"'
    line += f": {citation.reason}."
    if nearest := nearest_line(library, citation, job):
        line += f' Nearest: [{nearest} "{one_line(nearest.quote or "", LONGEST_LINE)}"]'
        if "…" in (place.quote or "") or "..." in (place.quote or ""):
            line += prompts.ELLIPSIS_RULE
    return line
