"""The check of an answer's figures against what it cites, what was computed, and what the user said."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cache, cached_property

from docchat.citations import find
from docchat.citations.computed import Background
from docchat.documents import Document, Library
from docchat.errors import DocchatError
from docchat.figures.cited import cited_evidence, named_rows
from docchat.figures.claims import LOOK_BACK, Claim, claims
from docchat.figures.evidence import SourceFigures, figures_in
from docchat.figures.numbers import YEAR, Number
from docchat.figures.units import stated_scales
from docchat.places import Citation, Place
from docchat.utils.job import Job

EVERY_SCALE = frozenset([10**3, 10**6, 10**9])
_DATED = ("date", YEAR)
_ONLY_A_NUMBER = re.compile(r"/calculate[\s(+-]*[\d.]+[\s)]*")
_CHANGE_OF_SCALE = re.compile(r"/\s*(?:1_?000|1e|10\s*(?:\*\*|\^))", re.IGNORECASE)
_LIST_ITEM = re.compile(r"^ ?(?:[-*•]|(?:#+ |\*\*)?\d+[.)](?:\*\*)?) ", re.MULTILINE)
_TABLE_ROW = re.compile(r"^\|(?![\s|:-]*$)", re.MULTILINE)
_NAME_BEFORE = re.compile(r"(?<![.!?:\n] )(?<=[ (])[A-Z][\w&]* $")


def unbacked(
    library: Library, answer: str, citations: Sequence[Citation], background: Background, job: Job
) -> list[tuple[int, int]]:
    """Give the start and end of each figure in an answer that nothing backs. `citations` are its own, checked.

    >>> from docchat.citations import check_all
    >>> answer = 'Notice is 30 days, not 90 [Acme MSA.txt:3 "written notice"].'
    >>> spans = unbacked(library, answer, check_all(library, answer), Background(), Job())
    >>> [answer[start:end] for start, end in spans]
    ['30']
    """
    check = FigureCheck(library, answer, citations, background, job)
    return [(claim.figure.start, claim.figure.start + len(claim.written)) for claim in check.unbacked()]


class FigureCheck:
    """One answer's figures and sources. A sentence with citations rests on those, and one with none on any.

    >>> [claim.written for claim in FigureCheck(library, "It costs $5.", [], Background(), Job()).unbacked()]
    ['$5']
    """

    def __init__(
        self, library: Library, answer: str, citations: Sequence[Citation], background: Background, job: Job
    ) -> None:
        """Find the figures; no source is read until one of them needs it."""
        self._library, self._answer, self._citations = library, answer, citations
        self._background, self._job = background, job
        names = [*background.files, *(citation.place.path for citation in citations)]
        self._claims = claims(answer, find(answer), names)
        self._labels = {claim.label for claim in self._claims}
        self._cited_evidence, self._named_rows = cache(cited_evidence), cache(named_rows)

    def unbacked(self) -> list[Claim]:
        """List the figures that nothing backs."""
        left = [claim for claim in self._claims if claim not in self._sourced]
        return [claim for claim in left if not self._is_backed_otherwise(claim)]

    @cached_property
    def _sourced(self) -> set[Claim]:
        """The figures that are in what their sentence cites."""
        return {claim for claim in self._claims if any(each.backs(claim) for each in self._sources_of(claim))}

    def _sources_of(self, claim: Claim) -> Iterator[SourceFigures]:
        """Yield what a figure may rest on. A table or list is often cited only once, above or below it."""
        if claim.cited:
            yield from self._evidence(claim.cited)
            return
        barred = self._barred_rows(claim)
        yield from (evidence for evidence in self._evidence() if evidence.label not in barred)
        labels = {claim.label}
        if claim.figure.kind in _DATED:  # It may head a column, and so belong to every row.
            labels = self._labels
        for document, place in self._places.values():
            for label in labels - {""}:
                yield from self._named_rows(document, place, label)
            if claim.is_in_table and not barred and place.quote and place.line != place.end_line:
                yield from self._cited_evidence(document, replace(place, quote=None), self._job)

    def _barred_rows(self, claim: Claim) -> set[str]:
        """Name the cited rows from which a figure may not come, since the row of its own name is cited too."""
        by_file: dict[str, set[str]] = {}
        for document, place in self._places.values():
            offered = self._cited_evidence(document, place, self._job)
            by_file.setdefault(place.path, set()).update(evidence.label for evidence in offered)
        beside_its_own = {label for labels in by_file.values() if claim.label in labels for label in labels}
        if not claim.label or not beside_its_own:
            return set()
        if claim is next(other for other in self._claims if other.label == claim.label):
            return (beside_its_own | self._labels) - {claim.label, ""}
        # After its own figure, an item may compare it with any other, and a row may have columns from elsewhere.
        return self._labels - {claim.label, ""} if claim.is_in_table else set()

    def _is_backed_otherwise(self, claim: Claim) -> bool:
        """Tell whether a figure that is not in what it cites has some other source."""
        self._job.check()
        others = [self._questions, *self._results]
        if not claim.cited:
            others.append(self._remarks)
        if any(evidence.backs(claim) for evidence in others):
            return True
        return self._counts_the_answer(claim) or self._is_in_a_name(claim) or self._is_carried_over(claim)

    def _evidence(self, indexes: Sequence[int] = ()) -> list[SourceFigures]:
        """Read what some citations offer, or with none named, all of them. A failed one offers nothing."""
        chosen = [self._citations[index] for index in indexes] or self._citations
        places = [self._places[citation] for citation in dict.fromkeys(chosen) if citation in self._places]
        return [evidence for place in places for evidence in self._cited_evidence(*place, self._job)]

    @cached_property
    def _places(self) -> dict[Citation, tuple[Document, Place]]:
        """The cited places that have text. A computed result is not among them, but among the conversation's."""
        places = {}
        for citation in dict.fromkeys(self._citations):
            if citation.status != "failed" and not citation.query:
                with suppress(DocchatError, OSError):  # An image may be cited, but has no text.
                    places[citation] = self._library.open(citation.place.path, self._job), citation.place
        return places

    @cached_property
    def _questions(self) -> SourceFigures:
        """The figures that the user gave."""
        return SourceFigures(figures_in("\n".join(self._background.questions)))

    @cached_property
    def _remarks(self) -> SourceFigures:
        """The figures in what cannot be cited."""
        return SourceFigures(figures_in("\n".join(self._background.remarks)))

    @cached_property
    def _results(self) -> list[SourceFigures]:
        """The computed figures. A result has no scale of its own, so it may be in any that its inputs were in."""
        scales: set[int | Decimal] = {scale for evidence in self._evidence() for scale in evidence.scales}
        inputs = [*(claim.figure for claim in self._sourced), *self._questions.figures]
        inputs += [figure for evidence in self._evidence() for figure in evidence.figures]
        scales.update(figure.scale for figure in inputs if isinstance(figure, Number))
        scales.update(stated_scales("\n".join(self._background.questions)))
        found = []
        for result in self._background.results:
            if _ONLY_A_NUMBER.fullmatch(result.command):  # Nothing was worked out.
                continue
            evidence = SourceFigures(figures_in(result.output), frozenset(scales) | stated_scales(result.output))
            if _CHANGE_OF_SCALE.search(result.command):
                evidence = replace(evidence, scales=EVERY_SCALE)
            found.append(evidence)
        return found

    def _counts_the_answer(self, claim: Claim) -> bool:
        """Tell whether a figure is the number of the answer's own items, rows or sources, which a reader can count."""
        figure = claim.figure
        if not isinstance(figure, Number) or figure.kind:
            return False
        counts = {len({self._citations[index].place.path for index in claim.cited})} - {1}
        if not claim.cited or self._answer[figure.end :].partition("\n")[0].rstrip("* ").endswith(":"):
            files = {citation.place.path for citation in self._citations}
            rows = len(_TABLE_ROW.findall(self._answer)) - 1  # The first is the header.
            counts |= {len(_LIST_ITEM.findall(self._answer)), rows, len(files)}
        if figure.is_spelled:  # As in "two notes, for $30m and $35m".
            later = (other.figure for other in self._sourced if other.sentence == claim.sentence)
            counts |= set(Counter(each.kind for each in later if each.kind and each.start > figure.start).values())
        return figure.readings[0].value in counts - {0}

    def _is_in_a_name(self, claim: Claim) -> bool:
        """Tell whether a figure ends a name, as in "S&P 500", that stands near a cited place."""
        start = claim.figure.start
        name = _NAME_BEFORE.search(self._answer, max(start - LOOK_BACK, 0), start)
        if claim.figure.kind or not name:
            return False
        whole = re.compile(rf"{re.escape(name[0] + claim.written)}(?![.,]?\d)")
        return any(whole.search(evidence.page) for evidence in self._evidence())

    def _is_carried_over(self, claim: Claim) -> bool:
        """Tell whether a sentence only repeats a figure or date from elsewhere in the answer, and its source agrees."""
        kind = claim.figure.kind
        is_dated = kind in _DATED
        if is_dated:
            is_elsewhere = any(evidence.backs(claim) for evidence in self._evidence())
        else:
            is_elsewhere = any(other.written == claim.written and other.figure.kind == kind for other in self._sourced)
        if not is_elsewhere:
            return False
        # A figure of the same kind in its source, which the sentence does not give, is what it should have said.
        rival_kinds = _DATED if is_dated else (kind, "")
        neighbours = [other for other in self._claims if other.sentence == claim.sentence]
        return not any(
            figure.kind in rival_kinds and not any(evidence.agrees(other, figure) for other in neighbours)
            for evidence in self._evidence(claim.cited)
            for figure in evidence.figures
        )
