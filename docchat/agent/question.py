"""The start and the end of every question, whether a model or quote mode answers it."""

from dataclasses import replace

from docchat.agent.tool_calls import ToolCall, call_before_question
from docchat.agent.turn import Turn
from docchat.errors import DocchatError
from docchat.events import Match, Replied, Stage
from docchat.places import Citation


async def answer_question(turn: Turn, temperature: float | None) -> None:
    """Put a question in the context and have it answered; one that got nowhere is taken out again.

    >>> chat = groq(fake.error(401, "Invalid API Key"))
    >>> say(chat, "Hi"); chat.messages
    Error: Groq refused the key...
    []
    """
    if not turn.text:
        raise DocchatError("The question is empty.")
    session = turn.session
    session.history.repair()
    session.history.withdraw_question(turn.text)  # It was cancelled, and is being asked again.
    await _read_first(turn)
    turn.remember(lambda history: history.add_question(turn.text))
    await session.sync()
    try:
        await turn.answerer.answer(temperature)
    except DocchatError:
        turn.remember(lambda history: history.withdraw_question(turn.text))
        raise


async def _read_first(turn: Turn) -> None:
    """Fetch what goes with a question: mentioned files and, when it is on, the web.

    >>> [call["name"] for call in events(groq("Maria."), "Who is in @notes.md and @src?")[-1].tool_calls]
    ['cat', 'ls']
    """
    calls = [ToolCall(name, arguments) for name, arguments in turn.answerer.reads_first()]
    if turn.session.web:
        calls.append(ToolCall("web_search", {"query": turn.text}))
    if calls:
        await turn.session.provider.prepare()
        await call_before_question(turn, calls)


async def close_remark(turn: Turn, text: str) -> None:
    """End what a model said beside its calls, which is shown and has its citations checked but is not the answer.

    >>> chat = groq(fake.call("ls", text="Looking."), "Five files.")
    >>> [event.text for event in events(chat, "What is here?") if isinstance(event, Replied)]
    ['Looking.', 'Five files.']
    """
    if text:
        turn.emit(Replied(text, await _checked_citations(turn, text)))


async def close_answer(turn: Turn, text: str, match: Match | None = None, stage: Stage | None = None) -> Replied:
    """End an answer that docchat itself wrote. Its citations are checked, and its figures are the files' own.

    >>> events(chat, "Who owns the budget?")[-1].citations[0].status
    'verified'
    """
    return await end_answer(turn, Replied(text, await _checked_citations(turn, text), match=match, stage=stage))


async def end_answer(turn: Turn, checked: Replied) -> Replied:
    """End an answer whose text has been shown and checked, and make it the turn's outcome.

    >>> events(groq("It costs $5.", "It costs $6."), "What does it cost?")[-1].unsupported
    ('$6',)
    """
    replied = replace(checked, web=tuple((title, url) for url, title in turn.web_pages.items()))
    turn.emit(replied)
    turn.finish_with(
        text=replied.text, citations=replied.citations, match=replied.match, unsupported=replied.unsupported
    )
    await turn.session.sync()
    return replied


async def _checked_citations(turn: Turn, text: str) -> tuple[Citation, ...]:
    """Check a reply's citations against the files, which are not opened for a reply that has none.

    >>> events(chat, "Giraffes?")[-1].citations
    ()
    """
    from docchat.agent.background import background_of
    from docchat.citations import check_all, find

    if not find(text):
        return ()
    known = background_of(turn.session.transcript, turn.session.history.messages)
    library = turn.session.folder.library
    return tuple(await turn.blocking(lambda job: check_all(library, text, job, known.results, known.files)))
