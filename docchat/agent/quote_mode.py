"""Quote mode: answers with no model, in four steps that the trace shows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from docchat.agent import quote_requests
from docchat.agent.answerer import NOT_FOUND, Answerer, FileAsker, FileReply
from docchat.agent.earlier import LONGEST_QUESTION, earlier_questions
from docchat.agent.question import close_answer
from docchat.agent.quote_requests import Said
from docchat.agent.trace import step, traced
from docchat.agent.turn import Turn
from docchat.answers import reports
from docchat.answers.evidence import Evidence
from docchat.answers.inquiry import Answer, Inquiry
from docchat.answers.reply import as_markdown, paragraphs
from docchat.answers.requests import special_request
from docchat.answers.sheets import SheetPlan, plan_question
from docchat.citations import write
from docchat.events import Match, Stage, Text
from docchat.providers.base import Reply
from docchat.providers.messages import ContextMessage, text_of
from docchat.search.language.stop_words import STOP_WORDS, is_english
from docchat.search.language.words import words
from docchat.search.ranking import Ranked
from docchat.search.topic import Topic
from docchat.utils.job import Job
from docchat.utils.text import one_line
from docchat.workspace import Entry
from docchat.workspace.mentions import split_mentions

MOST_MENTIONS = 3
# In a table of many files, a passage that is this unlikely to answer is only noise.
LEAST_CHANCE_FOR_A_ROW = 0.25
STEM_LENGTH = 6
EMPTY_WORDS = ("applicable", "relevant", "said", "other", "certain", "specified")
_CLAUSE_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*\.?")
MOST_LISTED = 10
LONGEST_LISTED = 100


class QuoteAnswerer(Answerer):
    """Answers from the files' own words: by a special reply, a sheet's query, or the best quote.

    >>> print(chat.send_message("Who owns the budget?"))
    > [notes.md:3 "Maria owns the budget."]
    >>> chat.send_message("How tall is a giraffe?")
    'I found nothing on that in the files that were searched.'
    >>> chat.send_message("When is the launch in @sales.csv or @notes.md?")
    '> [notes.md:3 "The launch is on 4 March."]'
    >>> chat.send_message("/compact")
    'Asked so far (a summary needs a model): Who owns the budget?; How tall is a giraffe?; When is the launch in ...'
    """

    def __init__(self, turn: Turn) -> None:
        """Serve one turn."""
        self._turn = turn

    async def answer(self, temperature: float | None) -> None:
        """Give the answer."""
        turn = self._turn
        turn.greet()
        await say_own_answer(turn, *await self._reply(*question_and_paths(turn)))

    async def _reply(self, question: str, paths: list[str]) -> Said:
        """Choose the way to answer."""
        turn = self._turn
        request = special_request(question)
        if request and request.subject.lower() == "explain":
            # What the files say of it is some use, though it is no explanation.
            answer = (await inquire(turn, question, paths)).answer
            text = quote_requests.NEEDS_MODEL.format(verb="explain")
            return paragraphs([text, as_markdown(answer)]), answer.match
        if request and (reply := await quote_requests.special_reply(turn, request, paths)):
            return reply
        plan = await turn.blocking(lambda job: plan_question(turn.session.folder, question, paths, job))
        if isinstance(plan, SheetPlan):
            return await quote_requests.computed_reply(turn, plan)
        answer = (await inquire(turn, question, paths)).answer
        if plan and answer.match != "sure":
            return await quote_requests.unclear_reply(turn, plan)
        return as_markdown(answer), answer.match

    async def summarise(self, messages: Sequence[ContextMessage]) -> str:
        """List the latest questions and commands."""
        asked = []
        for message in messages:
            if message.get("question"):
                asked.append(text_of(message))
            elif message["role"] == "user" and "again" in message:
                asked.append(message["again"])
        listed = "; ".join(one_line(text, LONGEST_LISTED) for text in asked[-MOST_LISTED:])
        return f"Asked so far (a summary needs a model): {listed}"

    def file_asker(self, questions: Sequence[str]) -> FileAsker:
        """Prepare to quote from one file at a time."""
        return QuoteFileAsker(self._turn, questions)


class QuoteFileAsker(FileAsker):
    """Cites a file's best sentence, as a model might have.

    >>> events(chat, "/each notes.md When does the office close?")[-1].data[0]["answer"]
    'The office closes at six.'
    """

    advice = "Quote mode goes by words, so the files may say it in others. Try theirs, or add a key."

    def __init__(self, turn: Turn, questions: Sequence[str]) -> None:
        """Serve these questions."""
        self._turn = turn
        self._questions = questions

    def needs_request(self, entry: Entry) -> bool:
        """Say no, since there is no model."""
        return False

    async def ask(self, entry: Entry) -> list[FileReply]:
        """Quote the file in a thread."""
        return await self._turn.blocking(lambda job: [self._quote(entry, each, job) for each in self._questions])

    def _quote(self, entry: Entry, question: str, job: Job) -> FileReply:
        """Take one file through the four steps, and cite its best quote."""
        folder = self._turn.session.folder
        folder.library.read(entry, job)  # It raises the reason why a file cannot be read, where a search only notes it.
        answer = Inquiry(folder, question[:LONGEST_QUESTION], [entry.path]).answer(job)
        if not answer.quotations or answer.chance < LEAST_CHANCE_FOR_A_ROW:
            return FileReply(question, NOT_FOUND, "none")
        best = answer.quotations[0]
        if best.words and _only_echoes(best.words, question):
            return FileReply(question, f"> {write(best.place)}", "unsure", header=best.header)
        # A figure from a table means little without its row, its year and its scale.
        short = f"{best.words} ({best.remark})" if best.remark else best.words
        if re.match(rf"{re.escape(short)}\.? [A-Z]", best.place.quote or "") and _CLAUSE_NUMBER.fullmatch(short):
            short = ""  # The reader took the clause's own number for the figure that was asked for.
        return FileReply(question, f"> {write(best.place)}", answer.match, short, best.header)


def _only_echoes(answer: str, question: str) -> bool:
    """Tell whether a short answer says nothing that its question did not, as when a clause only names the subject.

    >>> [_only_echoes(text, "Which law governs?") for text in ("Governing Law", "applicable law", "the law of Ohio")]
    [True, True, False]
    """
    if " or " in question:  # It offers its own answers.
        return False
    asked = {word[:STEM_LENGTH] for word in words(question)}
    said = [word for word in words(answer) if word not in STOP_WORDS["english"] and word not in EMPTY_WORDS]
    return bool(said) and all(word[:STEM_LENGTH] in asked for word in said)


class Findings(NamedTuple):
    """What each of the four steps gave.

    >>> findings_for("When is the launch?").evidence[0].text
    'The launch is on 4 March.'
    """

    topic: Topic
    ranked: list[Ranked]
    evidence: list[Evidence]
    answer: Answer


def question_and_paths(turn: Turn) -> tuple[str, list[str]]:
    """Part a turn's question from the files that it mentions."""
    question, paths = split_mentions(turn.text[:LONGEST_QUESTION], turn.session.folder.workspace)
    return question or "what is this about", paths[:MOST_MENTIONS]


async def inquire(turn: Turn, question: str, paths: list[str]) -> Findings:
    """Take the four steps, each as a row of the trace."""
    inquiry = Inquiry(turn.session.folder, question, paths, earlier_questions(turn))
    if is_english(question):  # The models are of no use in another language.
        await turn.blocking(lambda job: turn.session.folder.index.models(job).load_meanwhile())
    with step(turn, "Understand the question") as detail:
        topic = await turn.blocking(inquiry.understand)
        detail.text = reports.of_topic(topic)
    arguments = {"query": topic.text} | {"path": path for path in paths[:1]}
    with traced(turn, "search", arguments, "docchat", "Find passages") as detail:
        ranked = await turn.blocking(inquiry.find)
        detail.text = reports.of_passages(ranked)
    made = {"name": "search", "arguments": arguments, "output": detail.text, "error": None}
    turn.finish_with(tool_calls=(*turn.outcome.tool_calls, made))
    with step(turn, "Read the best") as detail:
        evidence = await turn.blocking(inquiry.read)
        detail.text = reports.of_evidence(evidence)
    with step(turn, "Judge") as detail:
        answer = await turn.blocking(inquiry.judge)
        detail.text = f"{answer.match.capitalize()}. {answer.reason}"
    for notice in inquiry.notices:
        turn.notice(notice, "assumption" if notice in topic.notices else "coverage")
    return Findings(topic, ranked, evidence, answer)


def show_whole(turn: Turn, text: str) -> None:
    """Show an answer all at once, save it, and keep it in the context."""
    turn.emit(Text(text))
    turn.record(Text(text))
    turn.remember(lambda history: history.add_reply(Reply(text)))


async def say_own_answer(turn: Turn, text: str, match: Match, stage: Stage | None = None) -> None:
    """Give an answer that docchat itself wrote, with its citations checked."""
    show_whole(turn, text)
    await close_answer(turn, text, match, stage)
