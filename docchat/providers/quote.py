"""Quote mode: answers with no model, from sentences that a search finds."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from docchat.errors import DocchatError
from docchat.folder import Folder
from docchat.places import Place
from docchat.providers.base import Provider, Reply, Request, new_call_id
from docchat.providers.budget import Budget
from docchat.providers.messages import Message, text_of
from docchat.utils.threads import in_thread
from docchat.workspace.mentions import split_mentions

LABEL = "Quoted from your files, not generated:"
NOTHING = "I found nothing on that in the files that were searched."
NEAR = " Some passages share a word with it, and /search lists those."
LONGEST_QUERY = 2_000
MOST_QUOTES = 3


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


class QuoteMode(Provider):
    """Asks for a search through the ordinary loop, then quotes the best sentences in its results.

    >>> print(chat.send_message("Who owns the budget?"))
    Quoted from your files, not generated:
    <BLANKLINE>
    > [notes.md:3 "Maria owns the budget."]
    >>> chat.send_message("How tall is a giraffe?")
    'I found nothing on that in the files that were searched.'
    >>> chat.send_message("Who is Maria in @sales.csv or @notes.md?").splitlines()[2:]
    ['> [notes.md:3 "Maria owns the budget."]']
    """

    name = "quote"
    model = "quote mode"
    generates = False

    def __init__(self, folder: Folder) -> None:
        """Quote from one folder."""
        self._folder = folder
        self._budget = Budget(32_000)

    def budget(self, messages: Sequence[Message] = ()) -> Budget:
        """Give a size that keeps the context fit for a model that may take over."""
        return self._budget

    async def reply(
        self, request: Request, on_text: Callable[[str], None], on_send: Callable[[dict[str, Any]], None]
    ) -> Reply:
        """Search for the latest question, or answer from that search."""
        asked = next(text_of(each) for each in reversed(request.messages) if each.get("question"))
        question, paths = split_mentions(asked[:LONGEST_QUERY], self._folder.workspace)
        question, paths = (question, paths[:MOST_QUOTES]) if paths and question else (asked[:LONGEST_QUERY], ["."])
        if request.messages[-1]["role"] != "tool":
            searches = [{"query": question} | ({"path": path} if path != "." else {}) for path in paths]
            return Reply(
                calls=[
                    {
                        "id": new_call_id(),
                        "type": "function",
                        "function": {"name": "search", "arguments": json.dumps(each)},
                    }
                    for each in searches
                ]
            )
        from docchat.citations import write

        quotes, is_near = [], False
        for path, result in zip(paths, request.messages[-len(paths) :]):
            if (found := result.pop("found", None)) is None:
                raise DocchatError(f"The search failed. {text_of(result).removeprefix('Error: ')}")
            places = await in_thread(best_sentences, self._folder, question, found, path, MOST_QUOTES // len(paths))
            quotes += [f"> {write(place)}" for place in places]
            is_near |= bool(found)
        text = "\n\n".join([LABEL, *quotes]) if quotes else NOTHING + NEAR * is_near
        on_text(text)
        return Reply(text)
