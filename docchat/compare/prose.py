"""Compares two documents of prose or code, sentence by sentence."""

from collections.abc import Iterator, Sequence
from itertools import chain

from docchat.compare.changes import Change, Comparison, Side, Stretch, addition, removal
from docchat.compare.edits import edits_between, redline
from docchat.compare.furniture import heads_of, lines_of, mark_furniture, mark_heads_like
from docchat.compare.labels import without_labels
from docchat.compare.matches import Counterparts, SentenceMatcher
from docchat.compare.references import Renumbering
from docchat.compare.sentences import Sentence, sentences_of, text_of
from docchat.compare.words import Opening, Word, code_words, is_code, keys_of, read_wording, reconcile
from docchat.documents.document import Document
from docchat.places import Place
from docchat.utils.job import Job
from docchat.utils.text import count, one_line

LONGEST_HEADING = 12
"""In words. So few, added or removed above a paragraph, are its heading and make one change with it."""


class Version:
    """One of the two documents, as sentences.

    >>> Version("a.txt", [words_in("Rent is", "due.").words]).side(range(1))
    Side(place=Place(path='a.txt', page=None, line=1, end_line=2, quote=None), text='Rent is due.')
    """

    def __init__(self, path: str, sentences: Sequence[Sentence]) -> None:
        """Note the clause that each sentence lies in."""
        self.path, self.sentences = path, sentences
        self.clauses = []
        clause = ""
        for sentence in sentences:
            if sentence[0].clauses:
                clause = f"clause {sentence[0].clauses[-1]}"
            self.clauses.append(clause)

    def words(self, sentences: range) -> list[Word]:
        """Give the words of some sentences."""
        return list(chain(*self.sentences[sentences.start : sentences.stop]))

    def place(self, words: Sequence[Word]) -> Place:
        """Give the lines that some words take on the page where they start."""
        first = words[0].line
        last = max(word.line.number for word in words if word.line.page == first.page)
        return Place(self.path, first.page, first.number, last)

    def side(self, sentences: range) -> Side:
        """Give some sentences as one side of a change."""
        words = self.words(sentences)
        return Side(self.place(words), text_of(words))

    def unmatched(self, matched: set[int]) -> Iterator[range]:
        """Yield the runs of the other sentences, a clause or paragraph at a time."""
        start, size = 0, 0
        for at, sentence in enumerate(self.sentences):
            opens_paragraph = sentence[0].opens == Opening.PARAGRAPH and size > LONGEST_HEADING
            opens_clause = sentence[0].label and not sentence[0].key.islower()
            if size and (at in matched or opens_clause or opens_paragraph):
                yield range(start, at)
                size = 0
            if at not in matched:
                if not size:
                    start = at
                size += len(sentence)
        if size:
            yield range(start, len(self.sentences))


def compare_prose(first: Document, second: Document, job: Job) -> Comparison:
    r"""Find the sentences that were changed, added, removed or moved.

    >>> _ = Path("a.txt").write_text("1. Rent is $5\na week.\n2. See clause 1.")
    >>> _ = Path("b.md").write_text("1. No pets.\n2. Rent is **$6** a week.\n3. See clause 2.")
    >>> found = compare_prose(library.open("a.txt"), library.open("b.md"), Job())
    >>> [(change.kind, change.after.text) for change in found.changes], found.asides[0][1]
    ([('added', '1. No pets.'), ('changed', '2. Rent is $6 a week.')], 'a reference to 1 became 2, as that clause did')
    """
    comparison = Comparison()
    are_code = is_code(first) and is_code(second)
    if are_code:
        words = code_words(lines_of(first)), code_words(lines_of(second))
    else:
        words = _prose_words(first, second, comparison, job)
    job.check()
    old_sentences, new_sentences = sentences_of(*words, are_code)
    old, new = Version(first.path, old_sentences), Version(second.path, new_sentences)
    matches = SentenceMatcher(list(map(keys_of, old.sentences)), list(map(keys_of, new.sentences))).matches(job)
    renumbering = Renumbering(pair for match in matches for pair in _numbers(old, new, match))
    if renumbering.count:
        comparison.notices.append(f"not counted as changes: new numbers on {count(renumbering.count, 'clause')}")
    # Each change is sorted by the sentence of the second document at which it is shown.
    placed = [*_removals(old, matches), *_moves(old, new, matches)]
    for run in new.unmatched({at for match in matches for at in match.news}):
        placed.append((run.start, addition(new.side(run), new.clauses[run.start])))
    for match in matches:
        job.check()
        if change := _edited(old, new, match, renumbering, comparison):
            placed.append((match.news.start, change))
    if followed := len(comparison.asides) - comparison.left_behind:
        comparison.notices.append(f"not counted as changes: {count(followed, 'reference')} that followed a new number")
    comparison.changes = [change for _, change in sorted(placed, key=lambda each: each[0])]
    return comparison


def _prose_words(first: Document, second: Document, comparison: Comparison, job: Job) -> tuple[list[Word], list[Word]]:
    """Read both documents' words, without furniture and clause numbers, and say which running heads differ."""
    documents = first, second
    lines = [lines_of(document) for document in documents]
    for document, own in zip(documents, lines):
        mark_furniture(document, own)
    heads = [heads_of(own) for own in lines]
    # A PDF's empty cells are found from its layout, which is too unsure to call a difference in them a change.
    has_cells = "pdf" not in (first.kind, second.kind)
    wordings = []
    for document, own, own_heads, other_heads in zip(documents, lines, heads, reversed(heads)):
        mark_heads_like(other_heads, own)
        wordings.append(read_wording(document.path, own, document.kind == "pdf", has_cells, job))
        if unshared := [text for form, text in own_heads.items() if form not in other_heads]:
            listed = one_line("; ".join(unshared))
            comparison.notices.append(f"not counted as changes: the running heads of {document.path} ({listed})")
    reconcile(*wordings)
    return without_labels(wordings[0].words, wordings[1].words)


def _numbers(old: Version, new: Version, match: Counterparts) -> Iterator[tuple[str, str]]:
    """Yield the old and the new number of each clause that a match opens."""
    yield from zip(old.sentences[match.olds.start][0].clauses, new.sentences[match.news.start][0].clauses)


def _edited(
    old: Version, new: Version, match: Counterparts, renumbering: Renumbering, comparison: Comparison
) -> Change | None:
    """Give the change within a match, if there is one, and note what became of its references."""
    before, after = old.words(match.olds), new.words(match.news)
    edits = edits_between(before, after)
    for word, number in renumbering.left_behind(after, edits):
        aside = f"a reference still says {word.key}, but that clause is now {number}"
        comparison.asides.append((new.place([word]), aside))
        comparison.left_behind += 1
    if not all(renumbering.explains(before, after, edit) for edit in edits):
        sides = old.side(match.olds), new.side(match.news)
        return Change("changed", *sides, redline(before, after, edits), new.clauses[match.news.start])
    for edit in edits:
        was, now = before[edit.olds.start], after[edit.news.start]
        comparison.asides.append((new.place([now]), f"a reference to {was.key} became {now.key}, as that clause did"))
    return None


def _removals(old: Version, matches: Sequence[Counterparts]) -> Iterator[tuple[int, Change]]:
    """Yield each removal, placed after the last sentence before it that stayed."""
    ends = {match.olds.stop: match.news.stop for match in matches if not match.has_moved}
    position, done = 0, 0
    for run in old.unmatched({at for match in matches for at in match.olds}):
        for at in range(done, run.start + 1):
            position = ends.get(at, position)
        done = run.start
        yield position, removal(old.side(run), old.clauses[run.start])


def _moves(old: Version, new: Version, matches: Sequence[Counterparts]) -> Iterator[tuple[int, Change]]:
    """Yield one move for each run of sentences that went together."""
    runs: list[tuple[range, range]] = []
    for match in matches:
        if not match.has_moved:
            continue
        olds, news = match.olds, match.news
        if runs and (runs[-1][0].stop, runs[-1][1].stop) == (olds.start, news.start):
            earlier_olds, earlier_news = runs.pop()
            olds, news = range(earlier_olds.start, olds.stop), range(earlier_news.start, news.stop)
        runs.append((olds, news))
    for olds, news in runs:
        after = new.side(news)
        yield news.start, Change("moved", old.side(olds), after, [Stretch("kept", after.text)], new.clauses[news.start])
