"""The questions that came before a turn's, which a follow-up leans on."""

from docchat.agent.turn import Turn
from docchat.answers.question import MOST_EARLIER
from docchat.answers.requests import special_request
from docchat.conversations.exchanges import exchanges
from docchat.workspace.mentions import split_mentions

LONGEST_QUESTION = 2_000


def earlier_questions(turn: Turn) -> list[str]:
    """List the conversation's questions before this turn's, saved ones included, with each @mention as a file's name.

    >>> _ = chat.send_message("Who is in @notes.md?"), chat.send_message("help")
    >>> async def work(turn):
    ...     print(earlier_questions(turn))
    >>> perform(chat, work)
    ['Who is in ? notes.md']
    """
    questions = []
    for exchange in exchanges(turn.session.transcript)[:-1][-MOST_EARLIER:]:
        question, paths = split_mentions(exchange.question[:LONGEST_QUESTION], turn.session.folder.workspace)
        request = special_request(question)
        if not request or request.kind != "help":
            questions.append(" ".join([question, *paths]))
    return questions
