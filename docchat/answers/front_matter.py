"""Questions that a document's first lines answer in none of the question's words: who wrote it, who signed, when."""

import re

from docchat.answers.extent import narrowed, pieces
from docchat.places import Place
from docchat.search.language.english import DOCUMENT_NOUNS
from docchat.search.passages import Hit
from docchat.search.topic import Topic

_NOUN = rf"(?:{DOCUMENT_NOUNS}|it|this)"
_AUTHORS = re.compile(
    rf"(?i)\bwho (?:wrote|authored|published)\b.*\b{_NOUN}\W*$|\bwho (?:wrote|authored)\W*$"
    rf"|\b(?:authors?|affiliations?)\b|\b(?:university|institution|lab)\b.*\b{_NOUN} from\b"
)
_PARTIES = re.compile(rf"(?i)\b(?:who|what|which)\b.*\bparties\b(?:\W*$| (?:to|in|of)\b)|\bwho\b.*\b{_NOUN} between\b")
_SIGNED = re.compile(
    rf"(?i)\b(?:when|what date)\b.*\b{_NOUN} (?:signed|dated|made|entered into)\b|\bdate of .*{_NOUN}\W*$"
)
_ANOTHER_DOCUMENT = re.compile(r"(?i)\b(?:original|previous|prior|earlier|cite[sd]?)\b")
_ABSTRACT = re.compile(r"(?im)^\W*abstract\b")
_BYLINE = re.compile(r"(?im)^\W*(?:by|authors?|written by|prepared by)\b:? +[A-Z].*")
_BETWEEN = re.compile(r"(?i)\b(?:between|among)\b")
_DATED = re.compile(r"(?is)\b(?:made|dated|entered into)\b.{0,80}\b(?:19|20)\d\d\b")
# Each kind of question, with the words of the sentence that answers it.
_IN_THE_PREAMBLE = ((_PARTIES, _BETWEEN), (_SIGNED, _DATED))


def front_matter(topic: Topic) -> Place | None:
    r"""Quote the title block or the preamble, if that is what a question about one document asks for.

    >>> _ = Path("paper.txt").write_text("On Tea\nAda Okafor, Leeds\n\nAbstract\nTea is good.")
    >>> front_matter(Topic("who wrote this paper", corpus_of("paper.txt"))).quote
    'On Tea\nAda Okafor, Leeds'
    """
    asks_authors = _AUTHORS.search(topic.text)
    wanted = next((words for asks, words in _IN_THE_PREAMBLE if asks.search(topic.text)), None)
    if not (asks_authors or wanted) or _ANOTHER_DOCUMENT.search(topic.text):
        return None
    opening = topic.corpus.openings(most_files=2)
    if len({hit.path for hit in opening}) != 1:
        return None
    if not wanted:
        return _title_block(opening)
    for hit in opening:
        for start, end in pieces(hit):
            if wanted.search(hit.text, start, end):
                return hit.part(*narrowed(hit.text, start, end, start))
    return None


def _title_block(opening: list[Hit]) -> Place | None:
    r"""Quote a byline, or else what stands between a paper's title and its abstract.

    >>> _title_block([Hit("a.md", None, 1, 3, "# Tea\nBy Ada Okafor\nIt is good.")]).quote
    'By Ada Okafor'
    """
    for number, hit in enumerate(opening):
        if byline := _BYLINE.search(hit.text):
            return hit.part(*narrowed(hit.text, *byline.span(), byline.start()))
        if abstract := _ABSTRACT.search(hit.text):
            block = hit if abstract.start() or not number else opening[number - 1]
            end = len(block.text[: abstract.start() or None].rstrip())
            return block.part(*narrowed(block.text, 0, end, 0))
    return None
