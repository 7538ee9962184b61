"""Questions put to a model about one file at a time: one small request a file, paced to the rate limit."""

import re
from collections.abc import Sequence
from dataclasses import replace

from docchat.agent import prompts
from docchat.agent.answerer import NOT_FOUND, FileAsker, FileReply
from docchat.agent.file_memory import Answers
from docchat.agent.pacer import Pacer
from docchat.agent.request import require_text
from docchat.agent.turn import Turn
from docchat.tools.context import Context
from docchat.tools.registry import model_copy, tool_named
from docchat.utils.tokens import estimate
from docchat.workspace import Entry

OUTPUT_CAP = 600
OUTPUT_FOR_ANOTHER_QUESTION = 150
MOST_ROOM = 4_000
"""For each question."""
ROOM_SHARE = 0.6
"""Of a tool's room: small requests let more files through in a minute."""
LIMIT_SHARE = 0.7
"""Of the largest prompt: the rest is for the instructions and the questions."""
TOKENS_FOR_A_LINE_NUMBER = 2
TOKENS_FOR_NOTES = 150
# As in "1. ", "- **2)** ", "Q3: " and "| 4 | ". The space keeps "1.5 million" from being an answer's number.
_NUMBER = re.compile(r"[-*#>|\s]*(?:Q(?:uestion)? ?|A(?:nswer)? ?)?\(?(\d{1,2})\**(?:[.):]| \|| [-–—])\**(?:\s+|$)")


class ModelFileAsker(FileAsker):
    """Asks the model, or recalls what it said of this version of the file. Only new questions are paid for.

    >>> chat = groq("Not found.")
    >>> for _ in range(2):
    ...     print(events(chat, "/each sales.csv Who owns the budget?")[-1].usage["requests"])
    1
    0
    """

    def __init__(self, turn: Turn, questions: Sequence[str]) -> None:
        """Load the replies so far."""
        self._turn = turn
        self._pacer = Pacer(turn)
        root, model = turn.session.folder.workspace.root, turn.session.provider.label
        self._answers = {question: Answers(root, model, question) for question in questions}

    def needs_request(self, entry: Entry) -> bool:
        """Tell whether the file is new or has changed, or a question is new."""
        return not all(answers.get(entry) for answers in self._answers.values())

    async def ask(self, entry: Entry) -> list[FileReply]:
        """Give the model's replies. A question that it passed over is asked again in the next run."""
        said = {question: answers.get(entry) for question, answers in self._answers.items()}
        if unanswered := [question for question, text in said.items() if not text]:
            for question, text in zip(unanswered, await self._request(entry, unanswered)):
                said[question] = text
                self._answers[question].add(entry, text)
        return [FileReply(question, text) for question, text in said.items()]

    async def _request(self, entry: Entry, questions: Sequence[str]) -> list[str]:
        """Send the file, or its best passages, with the questions."""
        turn, budget = self._turn, self._turn.session.provider.budget()
        room_for_one = min(MOST_ROOM, int(budget.room * ROOM_SHARE))
        room = min(room_for_one * len(questions), int(budget.limit * LIMIT_SHARE))
        text, is_whole = await turn.blocking(
            lambda job: excerpt(Context(turn.session.folder, job, room, by_model=True), entry, questions)
        )
        if not is_whole:
            turn.notice("In long files, the model saw only the passages that best match the question.", "coverage")
        text = f"File {entry.path}:\n{text}\n\n"
        if len(questions) == 1:
            instructions = prompts.EACH.format(path=entry.path)
            return [require_text(await self._pacer.ask(instructions, f"{text}Question: {questions[0]}", OUTPUT_CAP))]
        text += "Questions:" + "".join(f"\n{number}. {question}" for number, question in enumerate(questions, 1))
        cap = OUTPUT_CAP + OUTPUT_FOR_ANOTHER_QUESTION * (len(questions) - 1)
        reply = await self._pacer.ask(prompts.REVIEW.format(path=entry.path), text, cap)
        return numbered_answers(require_text(reply), questions)


def numbered_answers(reply: str, questions: Sequence[str]) -> list[str]:
    r"""Share a reply's lines out among the questions. One that got no line gets an empty answer.

    >>> numbered_answers("Here you are:\n**1.** Who? Maria\n  [a.md:3]\n3) 1.5 million", ["Who?", "When?", "Cost?"])
    ['Maria [a.md:3]', '', '1.5 million']
    >>> numbered_answers("Maria\nIn May", ["Who?", "When?"]), numbered_answers("Not found.", ["Who?", "When?"])
    (['Maria', 'In May'], ['Not found.', 'Not found.'])
    """
    lines = [line.strip() for line in reply.split("\n") if line.strip() and not line.startswith("```")]
    answers: dict[int, str] = {}
    current = None
    for line in lines:
        numbered = _NUMBER.match(line)
        if numbered and 1 <= int(numbered[1]) <= len(questions) and int(numbered[1]) - 1 not in answers:
            current = int(numbered[1]) - 1
            answers[current] = line[numbered.end() :].replace("**", "").removeprefix(questions[current])
        elif current is not None:
            answers[current] += f" {line}"
    if answers:
        return [answers.get(index, "").strip(" |:—–") for index in range(len(questions))]
    if re.fullmatch(rf"(?i)\W*{NOT_FOUND}\W*", reply):
        return [reply] * len(questions)
    # With no numbers, only a line for every question leaves no doubt which is which.
    return lines if len(lines) == len(questions) else [""] * len(questions)


def excerpt(context: Context, entry: Entry, questions: Sequence[str]) -> tuple[str, bool]:
    """Give a file's text if it fits the room, else each question's best passages, and say whether it is whole.

    >>> _ = Path("long.txt").write_text("Filler words.\\n" * 900 + "The fee is $40.")
    >>> text, is_whole = excerpt(Context(folder), workspace.file("long.txt"), ["What is the fee?"])
    >>> "$40" in text, is_whole
    (True, False)
    """
    if _fits(context, entry):
        return _start(context, entry), True
    share = replace(context, room=context.room // len(questions))
    texts = []
    for question in questions:
        found = tool_named("search").call({"query": question, "path": entry.path}, share)
        texts.append(model_copy(found, share.room) if found.data else _start(share, entry))
    return "\n\n".join(dict.fromkeys(texts)), False


def _start(context: Context, entry: Entry) -> str:
    r"""Give as much of a file as fits the room, with its lines numbered.

    >>> "Maria owns the budget." in _start(Context(folder), workspace.file("notes.md"))
    True
    """
    return model_copy(tool_named("cat").call({"path": entry.path}, context), context.room)


def _fits(context: Context, entry: Entry) -> bool:
    """Tell whether a file fits the room with its lines numbered, reading no more of it than that.

    >>> _fits(Context(folder), workspace.file("notes.md"))
    True
    """
    tokens = TOKENS_FOR_NOTES
    for block in context.folder.library.read(entry, context.job).blocks():
        tokens += estimate(block.text) + TOKENS_FOR_A_LINE_NUMBER * block.text.count("\n")
        if tokens > context.room:
            return False
    return True
