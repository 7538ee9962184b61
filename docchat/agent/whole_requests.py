"""Requests in plain words about whole documents, which a model's few tool calls would answer from a few pages."""

import re

from docchat.agent.turn import Turn
from docchat.providers.base import Reply
from docchat.workspace.mentions import split_mentions

LONGEST_REQUEST = 2_000
# The full forms are slow to load, and most questions have none of these.
_MAY_BE_ONE = re.compile(r"(?i)sum|synopsis|gist|tl;? ?dr|points|takeaways|table|grid|matrix|spreadsheet")


async def answered_as_a_whole(turn: Turn) -> bool:
    """Make the summary that a question asks for, and tell whether it did. One that asks for a table is told how.

    >>> groq('- Maria has it [notes.md:3 "Maria owns the budget"]').send_message("Please summarise @notes.md")
    '**Summary of Notes (notes.md)**...The model read all of the text.'
    >>> say(groq("Here it is."), "Make a table of the parties and the term for each contract")
    For a table with a row for every file, use /review ...
    Here it is.
    """
    question, mentioned = split_mentions(turn.text[:LONGEST_REQUEST], turn.session.folder.workspace)
    if not _MAY_BE_ONE.search(question):
        return False
    from docchat.answers.requests import REVIEW_ADVICE, special_request

    request = special_request(question)
    if request and request.kind == "review":
        turn.notice(REVIEW_ADVICE)
    if not request or request.kind != "summary":
        return False
    from docchat.agent import summary

    made = await summary.asked_in_words(turn, request.subject, mentioned)
    if made is None:
        return False
    turn.remember(lambda history: history.add_question(turn.text))
    turn.remember(lambda history: history.add_reply(Reply(summary.for_context(turn, made))))
    await summary.show(turn, made)
    return True
