"""A question set against those before it, so that a follow-up keeps their documents and subject."""

import re
from collections.abc import Sequence
from dataclasses import replace

from docchat.search.corpus import Corpus
from docchat.search.language.english import DOCUMENT_NOUNS, YEAR, year_of
from docchat.search.local_models import LocalModels
from docchat.search.topic import Topic, understand
from docchat.search.wordings import without

MOST_EARLIER = 3
# With no more words of its own than this, a question that starts "and…" or "what about…" is only a change to the last.
MOST_CHANGED_WORDS = 4
LONGEST_CONTEXT = 200
_CONTINUATION = re.compile(r"(?i)\W*(?:(?:ok|okay|so|now|but)\W+)?(?:(?:and\W+)?(?:what|how) about|and|same)\b\W*")
_YEAR_BEFORE = re.compile(r"(?i)\b(?:the )?(?:year before(?: that)?|(?:previous|prior) year)\b")
_YEAR_AFTER = re.compile(r"(?i)\b(?:the )?(?:year after(?: that)?|(?:next|following) year)\b")
_LATEST_YEAR = re.compile(r"(?i)\b(?:latest|most recent|this|last) year\b")
_PREPOSITION = re.compile(r"(?i)(?:in|on|for|at|with|from|of)\b")
_POINTS_BACK = re.compile(
    r"(?i)\b(?:he|she|him|his|her|they|them|their|its|those|these|(?<!is )(?<!are )there"
    r"|(?<!\bis )it(?! (?:is|take)\b)|(?:this|that)(?=\W*$| (?:is|was|one|mean)\b)|i meant?|then(?=\W*$))\b"
)


def follow(corpus: Corpus, text: str, earlier: Sequence[str], models: LocalModels) -> Topic:
    """Understand a question in the light of the conversation's earlier ones.

    >>> corpus, models = corpus_of(), local_models()
    >>> follow(corpus, "and in 2021?", ["What did Acme charge in 2022?"], models).text
    'What did Acme charge in 2021?'
    >>> sorted(follow(corpus, "can they terminate?", ["What does Acme charge?"], models).paths)
    ['contracts/Acme MSA.txt']
    """
    topic = understand(corpus, text, models)
    if not earlier:
        return topic
    continuation = _CONTINUATION.match(topic.text)
    change = topic.text[continuation.end() if continuation else 0 :].strip(" ?.!")
    own_words = _own_words(topic, change)
    is_a_change = bool(continuation) and own_words <= MOST_CHANGED_WORDS
    is_a_change |= not own_words and bool(topic.names or YEAR.search(change))
    if not is_a_change and (topic.paths or any(name.is_typed and not name.uses for name in topic.names)):
        return topic  # It names its own documents, so the earlier questions need not even be understood.
    *before, previous = earlier[-MOST_EARLIER:]
    last = follow(corpus, previous, before, models)
    if not is_a_change:
        return _leaning_on(last, topic, own_words)
    rewritten = understand(corpus, _changed(last, topic, change, own_words), models)
    context = last.context
    if own_words and not _PREPOSITION.match(change):
        context = without(last.text, last.subjects)
    return replace(rewritten, context=context, typos=topic.typos, paths=rewritten.paths or _kept(last, topic))


def _leaning_on(last: Topic, topic: Topic, own_words: int) -> Topic:
    """Give a question the last one's subject if it points back to that, and else only favour the same documents.

    >>> corpus, models = corpus_of(), local_models()
    >>> last, topic = (understand(corpus, text, models) for text in ("When is the launch?", "Who owns it?"))
    >>> _leaning_on(last, topic, own_words=1).context
    'When is the launch?'
    """
    if own_words > 1 and not _POINTS_BACK.search(topic.text):
        return replace(topic, preferred=topic.preferred or last.preferred or last.paths)
    context = f"{last.context} {last.bare}".strip()[-LONGEST_CONTEXT:]
    names = [*topic.names, *(name for name in last.names if name.word in last.subjects)]
    if own_words > 1 and any(name.is_party for name in names):
        context = ""  # All that it points back to is the party, whose documents it keeps.
    return replace(topic, names=names, paths=_kept(last, topic), context=context, preferred=last.preferred)


def _kept(last: Topic, topic: Topic) -> frozenset[str]:
    """Give the last question's documents, unless this one brings in a name that they lack."""
    if any(name.is_typed and not last.corpus.count(name.match) for name in topic.names):
        return frozenset()
    return last.paths


def _own_words(topic: Topic, change: str) -> int:
    """Count the words of a follow-up that are neither names nor years."""
    for pattern in (_YEAR_BEFORE, _YEAR_AFTER, _LATEST_YEAR, YEAR):
        change = pattern.sub(" ", change)
    query = topic.whole.query(without(change, _parties(topic)))
    return len(query.terms) if query.has_words else 0


def _parties(topic: Topic) -> list[str]:
    """List the names that a question is about: those that choose its documents, or else those typed as names."""
    return topic.subjects or [name.word for name in topic.names if name.is_typed or not name.uses]


def _changed(last: Topic, topic: Topic, change: str, own_words: int) -> str:
    """Write the last question with a follow-up's names, years or other words in place of its own.

    >>> corpus, models = corpus_of(), local_models()
    >>> last = understand(corpus, "Acme fees for hosting in 2022", models)
    >>> for text in ("and Maria", "the year before", "for support", "the notice"):
    ...     topic = understand(corpus, text, models)
    ...     change = text.removeprefix("and ")
    ...     print(_changed(last, topic, change, _own_words(topic, change)))
    Maria fees for hosting in 2022
    Acme fees for hosting in 2021
    Acme fees for support in 2022
    Acme the notice 2022
    """
    text = last.text
    if own_words:
        preposition = _PREPOSITION.match(change)
        found = preposition and re.search(rf"(?i)\b{preposition[0]} (?!{YEAR.pattern}).*?(?= in \d|\W*$)", text)
        if found:
            text = text[: found.start()] + change + text[found.end() :]
        elif preposition:
            text = f"{text.rstrip(' ?')} {change}"
        else:
            text = " ".join([*_parties(last), change, *YEAR.findall(text)])
    if (new := _parties(topic)) and not own_words:
        # What the new documents never speak of was the old ones' subject.
        names = [name for name in last.names if topic.paths and not last.is_reworded(name.word)]
        gone = [name.word for name in names if not topic.corpus.count(name.match)]
        text = _with_parties(without(text, set(gone) - set(_parties(last))), _parties(last), " ".join(new))
    elif new:
        text = without(text, set(_parties(last)) - set(new))
    return _with_year(text, change)


def _with_parties(text: str, old: list[str], new: str) -> str:
    """Put a new name where the first of the old ones stood.

    >>> _with_parties("Ada Okafor's salary", ["Ada", "Okafor"], "Maria"), _with_parties("the rent?", [], "Acme")
    ("Maria's salary", 'the rent for Acme')
    """
    if not old:
        article = "the " if re.search(rf"(?i)\b(?:{DOCUMENT_NOUNS})$", new) else ""
        return f"{text.rstrip(' ?')} for {article}{new}"
    names = "|".join(map(re.escape, old))
    return re.sub(rf"(?i)\b(?:{names})(?: (?:{names}))*\b", lambda _: new, text)


def _with_year(text: str, change: str) -> str:
    """Put the year that a follow-up asks for in place of the question's.

    >>> [_with_year("sales in FY22", change) for change in ("2019", "the year before", "latest year", "Acme")]
    ['sales in 2019', 'sales in 2021', 'sales in ', 'sales in FY22']
    >>> _with_year("sales?", "the year before")
    'sales previous year'
    """
    old = YEAR.search(text)
    step = bool(_YEAR_AFTER.search(change)) - bool(_YEAR_BEFORE.search(change))
    if asked := YEAR.search(change):
        year = asked[0]
    elif step and old:
        year = str(year_of(old[0]) + step)
    elif step < 0:
        year = "previous year"
    elif _LATEST_YEAR.search(change):
        return YEAR.sub("", text)
    else:
        return text
    if not old:
        return f"{text.rstrip(' ?')} {year}"
    first, *others = YEAR.split(text)
    return first + year + "".join(others)
