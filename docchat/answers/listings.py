"""Answers that list places: every file that mentions something, and where a name is defined."""

import re
from typing import NamedTuple

from docchat.answers.evidence import weigh_words
from docchat.answers.extent import LONGEST_QUOTE, completed, pieces
from docchat.places import Place
from docchat.search.corpus import Corpus
from docchat.search.names import phrase
from docchat.search.passages import Hit
from docchat.search.query import Query
from docchat.search.ranking import Ranked, keyword_score
from docchat.search.topic import Topic
from docchat.search.wordings import together

MOST_QUOTED_FILES = 20
PASSAGES_A_FILE = 5
MOST_DEFINITIONS = 5
MOST_USES = 3_000
DEFINITION_LINES = 8
# The words of "late payment fee" may stand this far apart.
NEAR_WORDS = 8
_IDLE_WORDS = re.compile(r"(?i)^(?:an?|any|the) | (?:clauses?|provisions?|sections?|anywhere|in (?:it|them))$")
_KEYWORD = r"(?:def|class|function\*?|func(?: \([^()]*\))?|fn|struct|enum|interface|trait|type|module|#define)"
_MODIFIERS = r"(?:(?:export|pub|public|private|protected|static|final|async|abstract|default|const|let|var) )*"


class Mentions(NamedTuple):
    """The files that mention something, those with most passages first, and a quote from each of the first few.

    `wordings` are the ways of saying it that were found.

    >>> found = files_mentioning(Topic("the budget", corpus_of()))
    >>> found.paths, found.wordings, found.quotes["notes.md"].quote
    (['notes.md'], ['budget'], 'Maria owns the budget.')
    """

    paths: list[str]
    wordings: list[str]
    quotes: dict[str, Place]


def files_mentioning(topic: Topic) -> Mentions:
    """Find every file that has a subject's words close together, as typed or in the folder's formal words."""
    corpus, uses, matches = topic.whole, dict[str, int](), {}
    queries = Topic("", corpus).in_all_wordings(_IDLE_WORDS.sub("", topic.text))
    for query in filter(lambda query: query.terms, queries):
        match = together([term.word for term in query.terms.values()], NEAR_WORDS)
        for path, passages in corpus.files_with(match).items():
            uses[path] = uses.get(path, 0) + passages
            matches[query.text] = match
    paths = sorted(uses, key=lambda path: (-uses[path], path))
    any_match = " OR ".join(matches.values())
    quotes = {path: _best_mention(corpus.narrowed([path]), any_match, queries) for path in paths[:MOST_QUOTED_FILES]}
    return Mentions(paths, list(matches), quotes)


def _best_mention(corpus: Corpus, match: str, queries: list[Query]) -> Place:
    """Quote the sentence of one file that has most of a subject."""
    hits = corpus.store.passages(corpus.keys(match, PASSAGES_A_FILE, "ORDER BY rank")).values()
    passages = [Ranked(hit, keyword_score(queries, hit.text, hit.section)) for hit in hits]
    found = [evidence for passage in passages for evidence in weigh_words(queries, passage)]
    best = max(found, key=lambda each: (each.words > 0) + each.words + each.found)
    return best.passage.hit.part(*completed(best.passage.hit, best.start, best.end, best.start))


def definitions(corpus: Corpus, name: str) -> list[Place]:
    r"""Find where code defines a name, or where a contract defines a term. The exact letter case is preferred.

    >>> [(str(place), place.quote.split("\n")[0]) for place in definitions(corpus_of(), "cart.shipping()")]
    [('src/cart.py:1-2', 'def shipping(cents):')]
    """
    owner, _, name = name.removesuffix("()").rpartition(".")
    if not re.search(r"[^\W_]", name):
        return []
    # A definition is a section, so its name is among the labels. That keeps it in reach when the name is very common.
    keys = corpus.keys(f"labels : {phrase(name)}", MOST_USES) + corpus.keys(phrase(name), MOST_USES)
    hits = [hit for _, hit in sorted(corpus.store.passages(set(keys)).items())]
    written = r"[\s_]*".join(map(re.escape, name.split()))  # "digest auth" may be DigestAuth or digest_auth.
    for flags in (re.NOFLAG, re.IGNORECASE):
        found = [(hit, place) for hit in hits for place in _definitions_in(hit, written, flags)]
        owned = [pair for pair in found if owner and owner.rpartition(".")[2].lower() in pair[0].labels.lower()]
        if found:
            return [place for _, place in owned or found][:MOST_DEFINITIONS]
    return []


def _definitions_in(hit: Hit, name: str, flags: int) -> list[Place]:
    """Quote the definitions of a name, given as a pattern, in one passage."""
    text = hit.text
    if not hit.is_code:
        term = rf"[\"“]{name}[\"”]"
        defining = re.compile(rf"{term}\s*\)|{term},?\s+(?:shall\s+)?(?:means?|has|have|is\s+defined|refers)\b", flags)
        spans = [(span, found) for span in pieces(hit) if (found := defining.search(text, *span))]
        return [hit.part(*completed(hit, *span, found.start())) for span, found in spans]
    own_section = rf"|(?=.*\b{name} ?\(.*\{{$)" if re.search(rf"\b{name}$", hit.section, flags) else ""
    line = rf"^(?:[ \t]*{_MODIFIERS}{_KEYWORD} +{name}\b|{_MODIFIERS}{name} *(?::[^=\n]+)?=(?!=){own_section})"
    places = []
    for found in re.finditer(line, text, flags | re.MULTILINE):
        lines = text[found.start() :].partition("\n\n")[0].split("\n")[:DEFINITION_LINES]
        while len(lines) > 1 and len("\n".join(lines)) > LONGEST_QUOTE:
            lines.pop()
        places.append(hit.part(found.start(), found.start() + min(len("\n".join(lines)), LONGEST_QUOTE)))
    return places
