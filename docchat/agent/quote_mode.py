"""Quote mode: answers with no model, from sentences that a search finds."""

from collections.abc import Sequence
from typing import Any

from docchat.agent.answerer import NOT_FOUND, Answerer, FileAsker
from docchat.agent.question import close_answer
from docchat.agent.tool_calls import ToolCall, run_tool
from docchat.agent.turn import Turn
from docchat.conversations.exchanges import Exchange, exchanges
from docchat.errors import DocchatError
from docchat.events import Match, Text
from docchat.folder import Folder
from docchat.places import Place
from docchat.providers.base import Reply
from docchat.providers.messages import ContextMessage, text_of
from docchat.tools.base import Result
from docchat.tools.context import Context
from docchat.tools.registry import tool_named
from docchat.utils.job import Job
from docchat.utils.text import one_line
from docchat.workspace import Entry
from docchat.workspace.mentions import split_mentions

LABEL = "Quoted from your files, not generated:"
NOTHING = "I found nothing on that in the files that were searched."
NEAR = " Some passages share a word with it, and /search lists those."
LONGEST_QUERY = 2_000
MOST_QUOTES = 3
MOST_LISTED = 10
LONGEST_LISTED = 100


class QuoteAnswerer(Answerer):
    """Searches for a question, and quotes the best sentences in the results.

    >>> print(chat.send_message("Who owns the budget?"))
    Quoted from your files, not generated:
    <BLANKLINE>
    > [notes.md:3 "Maria owns the budget."]
    >>> chat.send_message("How tall is a giraffe?")
    'I found nothing on that in the files that were searched.'
    >>> chat.send_message("Who is Maria in @sales.csv or @notes.md?").splitlines()[2:]
    ['> [notes.md:3 "Maria owns the budget."]']
    >>> chat.send_message("/compact")
    'Asked so far (a summary needs a model): Who owns the budget?; How tall is a giraffe?; Who is Maria in ...'
    """

    def __init__(self, turn: Turn) -> None:
        """Serve one turn."""
        self._turn = turn

    async def answer(self, temperature: float | None) -> None:
        """Search each file that the question mentions, or else the folder, and quote what was found."""
        from docchat.citations import write

        self._turn.greet()
        folder, asked = self._turn.session.folder, self._turn.text[:LONGEST_QUERY]
        question, paths = split_mentions(asked, folder.workspace)
        if not (question and paths):
            question, paths = asked, ["."]
        paths = paths[:MOST_QUOTES]
        quotes: list[str] = []
        is_near = False
        for path in paths:
            found = await self._search(question, path)
            limit = MOST_QUOTES // len(paths)
            places = await self._turn.blocking(lambda job: best_sentences(folder, question, found, path, limit))
            quotes += [f"> {write(place)}" for place in places]
            is_near = is_near or bool(found)
        if quotes:
            await self.say("\n\n".join([LABEL, *quotes]), "sure")
        else:
            await self.say(NOTHING + NEAR if is_near else NOTHING, "none")

    async def _search(self, question: str, path: str) -> Any:
        """Give the search tool's data for a question."""
        arguments = {"query": question}
        if path != ".":
            arguments["path"] = path
        result = await self.call("search", **arguments)
        if result.error:
            raise DocchatError(f"The search failed. {result.error}")
        return result.data

    def earlier(self) -> list[Exchange]:
        """List the conversation's earlier questions with their answers, saved ones included, the latest last."""
        return exchanges(self._turn.session.transcript)[:-1]

    async def call(self, tool: str, **arguments: str) -> Result:
        """Run a tool as a row of the trace, and show its notices."""
        result, _ = await run_tool(self._turn, ToolCall(tool, arguments), "docchat")
        return result

    async def say(self, text: str, match: Match) -> None:
        """Give the answer: show it, save it, keep it for a model that may take over, and check its citations."""
        self._turn.emit(Text(text))
        self._turn.record(Text(text))
        self._turn.remember(lambda history: history.add_reply(Reply(text)))
        await close_answer(self._turn, text, match)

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

    def file_asker(self, question: str) -> FileAsker:
        """Prepare to quote from one file at a time."""
        return QuoteFileAsker(self._turn, question)


class QuoteFileAsker(FileAsker):
    """Cites a file's best sentence, as a model might have.

    >>> events(chat, "/each notes.md When does the office close?")[-1].data[0]["answer"]
    'The office closes at six.'
    """

    advice = "Quote mode goes by words, so the files may say it in others. Try theirs, or add a key."

    def __init__(self, turn: Turn, question: str) -> None:
        """Serve one question."""
        self._turn = turn
        self._question = question

    def needs_request(self, entry: Entry) -> bool:
        """Say no, since there is no model."""
        return False

    async def ask(self, entry: Entry) -> str:
        """Quote the file in a thread."""
        return await self._turn.blocking(lambda job: self._quote(entry, job))

    def _quote(self, entry: Entry, job: Job) -> str:
        """Search one file, and cite its best sentence."""
        from docchat.citations import write

        folder = self._turn.session.folder
        folder.library.read(entry, job)  # It raises the reason why a file cannot be read, where a search only notes it.
        found = tool_named("search").call({"query": self._question, "path": entry.path}, Context(folder, job))
        if found.error:
            raise DocchatError(found.error)
        places = best_sentences(folder, self._question, found.data, entry.path, limit=1)
        return f"> {write(places[0])}" if places else NOT_FOUND


def best_sentences(
    folder: Folder, question: str, found: Sequence[dict[str, Any]], path: str, limit: int = MOST_QUOTES
) -> list[Place]:
    """Pick the sentences that answer a question from the search tool's data.

    >>> from docchat.tools.search import search
    >>> best_sentences(folder, "Who owns the budget?", search("budget").data, ".")[0].quote
    'Maria owns the budget.'
    """
    from docchat.search import Hit

    return folder.index.quotes(question, [Hit(**item) for item in found], path, limit)
