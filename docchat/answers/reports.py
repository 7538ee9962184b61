"""What each of quote mode's steps found, as its row in the trace shows it."""

from collections.abc import Sequence

from docchat.answers.evidence import Evidence
from docchat.search.ranking import Ranked
from docchat.search.topic import Topic
from docchat.utils.text import one_line
from docchat.workspace.walk import some

SHOWN_CHARACTERS = 200
SHOWN_PIECES = 5


def of_topic(topic: Topic) -> str:
    """Say how a question was understood.

    >>> from docchat.search.topic import understand
    >>> print(of_topic(understand(corpus_of(), "Can Acme cancel?", local_models())))
    Question: Can Acme cancel?
    Also as: Can it terminate?
    Names: Acme
    Searching only: contracts/Acme MSA.txt
    """
    parts = {
        "Question": topic.text,
        "After": topic.context,
        "Also as": "; ".join(query.text for query in topic.queries[1:]),
        "Names": ", ".join(name.word for name in topic.names),
        "Searching only": some(sorted(topic.paths)),
        "Favouring": some(sorted(topic.preferred)),
    }
    return "\n".join(f"{name}: {text}" for name, text in parts.items() if text)


def of_passages(ranked: Sequence[Ranked]) -> str:
    """List the passages found, best first.

    >>> from docchat.search import Hit
    >>> print(of_passages([Ranked(Hit("a.md", None, 4, 4, "It is due.", section="Rent"), 1.0)]), of_passages([]))
    a.md:4 Rent
      It is due. no matches
    """
    entries = [
        f"{each.hit.place} {each.hit.section}".strip() + f"\n  {one_line(each.hit.text, SHOWN_CHARACTERS)}"
        for each in ranked
    ]
    return "\n\n".join(entries) or "no matches"


def of_evidence(best_first: Sequence[Evidence]) -> str:
    """List the likeliest sentences and rows, with the words that the reader marked.

    >>> print(of_evidence(evidence_for("When is the launch?")[:1]))
    notes.md:3
      The launch is on 4 March.
    """
    entries = []
    for each in best_first[:SHOWN_PIECES]:
        hit = each.passage.hit
        lines = [str(hit.part(each.start, each.end)), one_line(each.text, SHOWN_CHARACTERS)]
        if each.marked:
            lines.append(f"The words that answer: {one_line(each.marked)}")
        entries.append("\n  ".join(lines))
    return "\n\n".join(entries) or "There was nothing to read."
