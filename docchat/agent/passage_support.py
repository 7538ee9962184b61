"""Which sentence or row of a passage says what a model claims. It goes by words and figures, and errs towards none."""

import re
from collections.abc import Iterator

from docchat.agent.quote_mode import Findings
from docchat.answers.extent import completed, pieces, without_struck
from docchat.answers.rows import is_figure, rows_of
from docchat.citations.matcher import has_negation
from docchat.citations.normal_form import fold
from docchat.documents import Library
from docchat.documents.notation import CELL_BREAK
from docchat.figures.cited import cited_evidence
from docchat.figures.claims import claims
from docchat.figures.dates import blanked
from docchat.figures.evidence import figures_in
from docchat.figures.numbers import YEAR
from docchat.places import Place
from docchat.search.language.english import FRAME_WORDS
from docchat.search.passages import Hit
from docchat.utils.job import Job

# The share that a quote must have of what a claim adds to the question. A figure that agrees is worth more than a word.
LEAST_NEWS, LEAST_NEWS_WITH_A_FIGURE = 0.7, 0.5
LEAST_SUBJECT = 0.5
WORDS_DENIED = 3
"""How far a negation reaches."""
_FILLER = "answer approximately based cannot found no not passage provided per roughly stated states text total yes"
_OPPOSITES = (
    ("increase rise grow gain higher", "decrease decline fall drop reduce lower"),
    ("profit surplus", "loss deficit"),
    ("earlier prior", "later following"),
    ("minimum", "maximum"),
    ("buy acquire purchase", "sell"),
    ("open start begin", "close end finish"),
    ("allow permit", "forbid prohibit ban"),
    ("include", "exclude"),
    ("accept approve", "reject refuse"),
)
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ][a-zß-ÿ]+")
# "Not less than $5" states an amount, and denies nothing.
_A_BOUND = re.compile(r"\bnot? (?:be )?(?:less|more|fewer|later|earlier) than\b|\bnot (?:to )?exceed", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(r"; |,? and |, (?:while|but) ")


class Support:
    """Finds the quotes for the claims of one answer.

    >>> support = Support(library, findings_for("Who owns the budget?"), Job())
    >>> notes = support.findings.ranked[0].hit
    >>> [place.quote for place in support.quotes("Maria does, and the launch is on March 4th.", notes)]
    ['Maria owns the budget.', 'The launch is on 4 March.']
    >>> [support.quotes(claim, notes) for claim in ("Ana does.", "Maria does not.", "The launch is on 5 March.")]
    [[], [], []]
    """

    def __init__(self, library: Library, findings: Findings, job: Job) -> None:
        """Take the question's words, as it was typed and as the folder might put it."""
        self.findings, self._library, self._job = findings, library, job
        topic = findings.topic
        self._query = topic.queries[0]
        self._filler = set(self._query.stems(" ".join([_FILLER, *FRAME_WORDS])))
        self._asked = self._stems(f"{topic.text} {topic.context}")
        self._reworded = self._stems(" ".join(query.text for query in topic.queries)) - self._asked
        self._names_asked = self._stems(" ".join(name.word for name in topic.names if not topic.is_reworded(name.word)))

    def quotes(self, claim: str, hit: Hit) -> list[Place]:
        """Quote what backs a claim, or else what backs each of its clauses. With no backing the list is empty."""
        if not self._is_about_the_question(hit):
            return []
        if place := self._best(claim, hit):
            return [place]
        places = [self._best(clause, hit) for clause in _CLAUSE_BREAK.split(claim)]
        if not all(places):
            return []
        return list(dict.fromkeys(filter(None, places)))

    def says_anything(self, sentence: str) -> bool:
        """Tell a claim from a remark such as "The answer is found in passage 2"."""
        return bool(self._stems(sentence))

    def _is_about_the_question(self, hit: Hit) -> bool:
        """Tell whether a passage could answer. Given none that does, a small model copies out whatever it was shown."""
        if self.findings.answer.match == "sure":
            return True
        subject, words = self._asked - self._stems(hit.name), self._stems(f"{hit.section} {hit.with_header}")
        return bool(words & self._reworded) or len(subject & words) >= len(subject) * LEAST_SUBJECT

    def _best(self, claim: str, hit: Hit) -> Place | None:
        """Find the quote that backs a claim with most of its words and the question's."""
        wanted = self._stems(claim) | self._asked
        candidates = sorted(self._candidates(hit), key=lambda place: -len(wanted & self._stems(place.quote or "")))
        return next((place for place in candidates if self._backs(place, claim, hit)), None)

    def _candidates(self, hit: Hit) -> Iterator[Place]:
        """Yield a passage's sentences and rows, and what quote mode would quote of it, such as a title block."""
        for start, end in pieces(hit):
            yield hit.part(*completed(hit, start, end, start))
        for quotation in self.findings.answer.quotations:
            if quotation.place.path == hit.path and (quotation.place.quote or "") in hit.text:
                yield quotation.place

    def _backs(self, place: Place, claim: str, hit: Hit) -> bool:
        """Tell whether a quote has a claim's names, subject, news and figures, and does not say the opposite."""
        self._job.check()
        figures = claims(claim, [])
        wording = claim
        for each in figures:
            wording = blanked(wording, each.figure.start, each.figure.end, " ")
        quote = without_struck(place.quote or "")
        said, quoted = self._stems(wording), self._stems(f"{quote} {hit.header}")
        # A document's name and first lines say whom it is about, which its sentences then leave unsaid.
        front = f"{hit.labels} {self.findings.topic.whole.front_of(hit.path).opening}"
        names = self._stems(" ".join(_CAPITALISED.findall(wording))) - self._asked | said & self._names_asked
        labels = self._stems(hit.labels) | (names & self._stems(front) - self._stems(hit.text))
        has_new_figure = any(
            each.figure.kind != YEAR and each.written not in self.findings.topic.text for each in figures
        )
        return (
            names <= quoted | labels
            and self._is_on_the_subject(place, said - names, quoted, labels)
            and self._has_the_news(said, quoted, labels, has_new_figure)
            and not self._contradicts(quote, claim)
            and self._has_the_figures(place, claim, hit, front)
        )

    def _is_on_the_subject(self, place: Place, said: set[str], quoted: set[str], labels: set[str]) -> bool:
        """Tell whether a quote is about what was asked: in the question's words, in others, or as quote mode judges."""
        answer = self.findings.answer
        if answer.match == "sure" and place == answer.quotations[0].place:
            return True
        subject = (said & self._asked) - labels
        if not subject and (said & quoted) - labels:
            return True  # The claim has a subject of its own, which counts as news.
        subject = subject or self._asked - labels
        return bool(quoted & self._reworded) or len(subject & quoted) >= len(subject) * LEAST_SUBJECT

    def _has_the_news(self, said: set[str], quoted: set[str], labels: set[str], has_figure: bool) -> bool:
        """Tell whether a quote has most of what a claim adds to the question, or of all of it if it adds nothing."""
        news = said - self._asked
        if has_figure:
            return len(news & (quoted | labels)) + 1 >= (len(news) + 1) * LEAST_NEWS_WITH_A_FIGURE
        news = news or said
        return bool(news & quoted) and len(news & (quoted | labels)) >= len(news) * LEAST_NEWS

    def _contradicts(self, quote: str, claim: str) -> bool:
        """Tell whether one denies what the other says, or uses the opposite word."""
        said, quoted = self._stems(claim), self._stems(quote)
        for pair in _OPPOSITES:
            first, second = map(self._stems, pair)
            for ours, theirs in ((first, second), (second, first)):
                if said & ours and quoted & theirs and not quoted & ours:
                    return True
        quote, claim = (_A_BOUND.sub(" ", text) for text in (quote, claim))
        if has_negation(fold(claim)):
            return not has_negation(fold(quote))
        words = quote.split()
        denied = [words[at : at + WORDS_DENIED + 1] for at, word in enumerate(words) if has_negation(fold(word))]
        return any(self._stems(" ".join(each)) & (said | self._asked) for each in denied)

    def _has_the_figures(self, place: Place, claim: str, hit: Hit, front: str) -> bool:
        """Tell whether a quote has each of a claim's figures and, if it is a row, in the right column."""
        # A report gives its year once, and not in every sentence.
        years = [year for year in re.findall(r"\d{4}", self.findings.topic.text) if year in front + hit.text]
        figures = [each for each in claims(claim, []) if not (each.figure.kind == YEAR and each.written in years)]
        if not figures:
            return True
        sources = cited_evidence(self._library.open(place.path, self._job), place, self._job)
        if not all(any(source.backs(each) for source in sources) for each in figures):
            return False
        amounts = [each for each in figures if each.figure.kind != YEAR]
        cells = figures_in(CELL_BREAK.join(self._cells_meant(place, claim, hit)))
        if not (amounts and cells):
            return True
        return any(source.agrees(each, cell) for source in sources for each in amounts for cell in cells)

    def _cells_meant(self, place: Place, claim: str, hit: Hit) -> list[str]:
        """List a row's figures in the columns that the claim names, or else the question, as by their year."""
        rows = {hit.part(row.start, row.end).line: row for row in rows_of(hit)}
        row = rows.get(place.end_line)  # A table's first row may be quoted with its lead-in.
        if not row:
            return []
        cells = [(cell, self._stems(header)) for cell, header in zip(row.cells[1:], row.columns[1:]) if is_figure(cell)]
        for words in (self._stems(claim), self._asked):
            matches = [len(words & header) for _, header in cells]
            if len(set(matches)) > 1:
                return [cell for (cell, _), count in zip(cells, matches) if count == max(matches)]
        return []

    def _stems(self, text: str) -> set[str]:
        """Reduce a text to the stems that carry its meaning."""
        return set(self._query.stems(text)) - self._filler
