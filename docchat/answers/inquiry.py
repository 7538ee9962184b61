"""Inquiry: one question taken through quote mode's four steps."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from docchat.answers import confidence
from docchat.answers.claims import look_up
from docchat.answers.evidence import Evidence, read
from docchat.answers.front_matter import front_matter
from docchat.answers.question import follow
from docchat.answers.quotes import Quotation, quotations
from docchat.events import Match
from docchat.folder import Folder
from docchat.search.corpus import Corpus
from docchat.search.local_models import LocalModels
from docchat.search.ranking import Ranked, best_passages
from docchat.search.topic import Topic
from docchat.utils.job import Job

PASSAGES_FOUND = 10
Value = TypeVar("Value")


class Answer(NamedTuple):
    """What came of a question. The first quotation is the best, and `reason` says why it is sure or not.

    >>> answer = Inquiry(folder, "Who owns the budget?").answer(Job())
    >>> answer.match, answer.quotations[0].place.quote
    ('sure', 'Maria owns the budget.')
    """

    match: Match
    quotations: Sequence[Quotation]
    reason: str
    lacking: str = ""
    """A sentence on the names in the question that the folder or the best passage does not have."""
    chance: float = 0
    """How likely the first quotation is to hold the answer."""


class Inquiry:
    """Holds what each step leaves for the next, so that a front end can show them one by one. Each step blocks.

    `paths` are the files, folders or globs to search, and `earlier` the conversation's questions so far.

    >>> inquiry = Inquiry(folder, "and who owns it?", earlier=["What is the budget?"])
    >>> inquiry.understand(Job()).context, inquiry.find(Job())[0].hit.path, inquiry.read(Job())[0].text
    ('What is the budget?', 'notes.md', 'Maria owns the budget.')
    >>> inquiry.judge(Job()).match, inquiry.notices
    ('sure', ['searched 5 of 6 files; not read: .env (secret)'])
    """

    def __init__(self, folder: Folder, question: str, paths: Sequence[str] = (), earlier: Sequence[str] = ()) -> None:
        """Do nothing yet."""
        self._index, self._question, self._paths, self._earlier = folder.index, question, paths or ["."], earlier
        self._topic: Topic | None = None
        self._ranked: list[Ranked] = []
        self._evidence: list[Evidence] = []
        self.notices: list[str] = []
        """What was not searched, what was assumed, and which models were gone without."""

    def answer(self, job: Job) -> Answer:
        """Take all four steps."""
        self.find(job)
        self.read(job)
        return self.judge(job)

    def understand(self, job: Job) -> Topic:
        """Mend the question's typos, find its names and documents, and add what it leaves unsaid."""
        return self.with_topic(job, lambda topic, models: topic)

    def find(self, job: Job) -> list[Ranked]:
        """Find and rerank the best passages."""

        def work(topic: Topic, models: LocalModels) -> list[Ranked]:
            """Search, unless the question is about something that the folder lacks."""
            if confidence.unknown_names(topic):
                return []
            return best_passages(topic, models, PASSAGES_FOUND, with_openings=True)

        self._ranked = self.with_topic(job, work)
        return self._ranked

    def read(self, job: Job) -> list[Evidence]:
        """Weigh the sentences and rows of the passages found, and put the best first."""

        def work(topic: Topic, models: LocalModels) -> list[Evidence]:
            """Look in tables, and then in the text."""
            lookups = look_up(topic, [each.hit for each in self._ranked])
            return confidence.ordered(topic, read(topic, self._ranked, lookups, models), lookups)

        self._evidence = self.with_topic(job, work) if self._ranked else []
        return self._evidence

    def judge(self, job: Job) -> Answer:
        """Decide how sure the best evidence is, and what to quote."""

        def work(topic: Topic, models: LocalModels) -> Answer:
            """Judge by the document's first lines where they are what is asked for, and else by the evidence."""
            if not confidence.unknown_names(topic) and (place := front_matter(topic)):
                return Answer("sure", [Quotation(place)], "The document's first lines say this.", chance=1)
            verdict = confidence.judge(topic, self._evidence)
            lacking = verdict.reason if verdict.is_about_names else ""
            return Answer(
                verdict.match, quotations(topic, self._evidence, verdict.match), verdict.reason, lacking, verdict.chance
            )

        return self.with_topic(job, work)

    def with_topic(self, job: Job, work: Callable[[Topic, LocalModels], Value]) -> Value:
        """Do some work on the question as understood. The folder is looked at once, for the first step."""
        models = self._index.models(job)

        def attempt(corpus: Corpus) -> Value:
            """Understand the question if that is still to do, or if the index was damaged and has been made anew."""
            if not self._topic or self._topic.whole.store is not corpus.store:
                self._topic = follow(corpus, self._question, self._earlier, models)
            value = work(self._topic, models)
            notices = [*self.notices, *corpus.notices, *self._topic.notices]
            self.notices = list(dict.fromkeys(notices + models.notices))
            return value

        return self._index.with_corpus(self._paths, job, attempt, as_before=self._topic is not None)
