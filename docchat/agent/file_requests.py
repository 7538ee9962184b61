"""One question put to a model about one file at a time: one small request each, paced to the rate limit."""

from docchat.agent import prompts
from docchat.agent.answerer import FileAsker
from docchat.agent.file_memory import Answers
from docchat.agent.history import History
from docchat.agent.request import ask, overhead, require_text, wait
from docchat.agent.turn import Turn
from docchat.providers.base import Request
from docchat.tools.context import Context
from docchat.tools.registry import model_copy, tool_named
from docchat.utils.tokens import estimate
from docchat.workspace import Entry

OUTPUT_CAP = 600
MOST_ROOM = 4_000
ROOM_SHARE = 0.6
"""Of a tool's room: small requests let more files through in a minute."""
TOKENS_FOR_A_LINE_NUMBER = 2
TOKENS_FOR_NOTES = 150


class ModelFileAsker(FileAsker):
    """Asks the model, or recalls what it said of this version of the file.

    >>> chat = groq("Not found.")
    >>> for _ in range(2):
    ...     print(events(chat, "/each sales.csv Who owns the budget?")[-1].usage["requests"])
    1
    0
    """

    def __init__(self, turn: Turn, question: str) -> None:
        """Load the replies so far."""
        self._turn = turn
        self._question = question
        self._answers = Answers(turn.session.folder.workspace.root, turn.session.provider.label, question)

    def needs_request(self, entry: Entry) -> bool:
        """Tell whether the file is new, or has changed."""
        return not self._answers.get(entry)

    async def ask(self, entry: Entry) -> str:
        """Give the model's reply."""
        said = self._answers.get(entry)
        if not said:
            said = await self._request(entry)
            self._answers.add(entry, said)
        return said

    async def _request(self, entry: Entry) -> str:
        """Send the file, or its best passages, with the question."""
        turn, folder, provider = self._turn, self._turn.session.folder, self._turn.session.provider
        room = min(MOST_ROOM, int(provider.budget().room * ROOM_SHARE))
        text, is_whole = await turn.blocking(
            lambda job: excerpt(Context(folder, job, room, by_model=True), entry, self._question)
        )
        if not is_whole:
            turn.notice("In long files, the model saw only the passages that best match the question.", "coverage")
        request = Request(prompts.EACH.format(path=entry.path), (), output_cap=OUTPUT_CAP)
        history = History()
        history.add_note(f"File {entry.path}:\n{text}\n\nQuestion: {self._question}")
        tokens = overhead(request) + history.size + OUTPUT_CAP
        await wait(turn, "Pacing to the rate limit", provider.budget().seconds_until(tokens))
        return require_text(await ask(turn, request, history, is_shown=False))


def excerpt(context: Context, entry: Entry, question: str) -> tuple[str, bool]:
    """Give a file's text if it fits the room, else its best passages or its start, and say whether it is whole.

    >>> _ = Path("long.txt").write_text("Filler words.\\n" * 900 + "The fee is $40.")
    >>> text, is_whole = excerpt(Context(folder), workspace.file("long.txt"), "What is the fee?")
    >>> "$40" in text, is_whole
    (True, False)
    """
    is_whole = _fits(context, entry)
    if not is_whole:
        found = tool_named("search").call({"query": question, "path": entry.path}, context)
        if found.data:
            return model_copy(found, context.room), False
    return model_copy(tool_named("cat").call({"path": entry.path}, context), context.room), is_whole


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
