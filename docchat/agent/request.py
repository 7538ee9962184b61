"""One request to the provider, made to fit, and tried again a bounded number of times."""

import json
from collections import Counter
from dataclasses import replace
from typing import Any

from docchat.agent import prompts
from docchat.agent.history import History
from docchat.agent.turn import Turn
from docchat.errors import DocchatError
from docchat.events import Progress, Replied, Requested, Text, Thought
from docchat.providers.base import Reply, Request
from docchat.providers.budget import Budget
from docchat.providers.errors import ProviderError
from docchat.providers.messages import has_image, text_of
from docchat.utils import clock
from docchat.utils.tokens import estimate

RETRIES = {"wait": 6, "retry": 2, "correct": 2, "shrink": 3, "lower cap": 2, "drop images": 1}
"""How often a request is tried again, by the remedy that its error names."""
MOST_NUDGES = 2
NUDGE_TOKENS = 60
LONGEST_PROBLEM = 120
MOST_BYTES_A_TOKEN = 5
LEAST_SHARE_COUNTED = 0.75
UNCOUNTED_TOKENS = 200
LOWER_CAP_SHARE = 0.8
SHRINK_SHARE = 0.7
LEAST_INPUT_LIMIT = 1_500
CUT_OFF = {"length": "at the model's output limit", "content_filter": "by the provider's content filter"}


def overhead(request: Request) -> int:
    """Estimate what a request costs beside its messages.

    >>> overhead(Request("Be brief.", [])) < overhead(Request("Be brief, and cite your sources.", []))
    True
    """
    return estimate(request.system) + estimate(json.dumps(request.tools)) + NUDGE_TOKENS


async def ask(turn: Turn, request: Request, history: History, is_shown: bool = True) -> Reply:
    """Get a reply to a history, trimmed if it must be; try until that works or a remedy has been tried enough.

    >>> chat = groq(fake.error(429, "Rate limit reached for model. Please try again in 2s"), "Hello.")
    >>> [str(event) for event in events(chat, "Hi") if isinstance(event, Progress)]
    ['Rate limit reached at Groq; trying again in 2 s', 'Rate limit reached at Groq; trying again in 1 s']
    >>> say(groq(fake.error(400, "No such tool", code="tool_use_failed"), fake.cut("Hel"), "Hello."), "Hi")
    Hel
    That reply broke off, so it is being asked for again.
    The connection to Groq was cut; trying again in 1 s
    Hello.
    >>> say(groq(*[fake.error(503, "Over capacity")] * 3), "Hi")
    Groq failed: Over capacity; trying again in 1 s
    Groq failed: Over capacity; trying again in 2 s
    Error: Groq failed: Over capacity
    """
    provider = turn.session.provider
    turn.greet()
    await provider.prepare()
    for notice in provider.take_notices():
        turn.notice(notice)
    tries: Counter[str] = Counter()
    nudges = [prompts.STOP_CALLING] if request.must_answer else []
    while True:
        for notice in history.force_fit(provider.budget(history.for_provider()).limit - overhead(request)):
            turn.notice(notice, "warning")
        sent = history.for_provider(turn.session.without_keys)
        budget, tokens = provider.budget(sent), overhead(request) + history.size
        sent += [{"role": "user", "content": nudge} for nudge in nudges[-MOST_NUDGES:]]
        try:
            return await _attempt(turn, replace(request, messages=sent), tokens, is_shown)
        except ProviderError as error:
            tries[error.remedy] += 1
            if tries[error.remedy] > RETRIES.get(error.remedy, 0):
                if error.remedy == "wait":
                    raise ProviderError(f"{error} again and again; try in a minute.", "stop") from None
                raise
            learn(budget, error, tokens)
            if error.remedy == "correct":
                nudges.append(prompts.BAD_CALL.format(problem=str(error).partition(": ")[2][:LONGEST_PROBLEM]))
            elif error.remedy == "drop images":
                if not history.drop_images():
                    raise
                turn.notice(f"{error} The images were taken out of the context.", "warning")
            elif error.remedy in ("wait", "retry"):
                backoff = 2 ** (tries[error.remedy] - 1)
                await wait(turn, str(error).partition(";")[0].rstrip("."), error.seconds or backoff)


async def _attempt(turn: Turn, request: Request, tokens: int, is_shown: bool) -> Reply:
    """Send a request once, show its text, and account for it.

    >>> events(groq(fake.reply("Hello.", prompt_tokens=900)), "Hi")[-1].usage
    {'requests': 1, 'input_tokens': 900, 'output_tokens': ...}
    """
    provider = turn.session.provider
    said = []
    thought: list[str] = []

    def on_thinking(text: str) -> None:
        """Gather what the model thinks, and say that it is doing so."""
        if is_shown and not thought:
            turn.emit(Progress("thinking"))
        thought.append(text)

    def end_thought() -> None:
        """Hand over what has been thought, whole."""
        text = "".join(thought).strip()
        thought.clear()
        if is_shown and text:
            turn.emit(Thought(text))

    def on_text(text: str) -> None:
        """Show a piece of the reply."""
        end_thought()
        if is_shown:
            said.append(text)
            turn.emit(Text(text))

    def on_send(body: dict[str, Any]) -> None:
        """Count the request."""
        end_thought()
        turn.add_usage(requests=1)
        turn.emit(Requested(body["model"], tokens, body))

    try:
        reply = await provider.reply(request, on_text, on_send, on_thinking)
    except BaseException as error:
        if said:
            turn.record(Text("".join(said)))
            turn.emit(Replied("".join(said)))
            if isinstance(error, ProviderError) and error.remedy in ("retry", "wait", "correct"):
                turn.notice("That reply broke off, so it is being asked for again.")
        raise
    if said and "".join(said) != reply.text:  # Only at its end did the start of the text prove to be thinking.
        turn.emit(Replied("".join(said)))
        turn.notice("The start of that was the model's thinking. Its answer follows.")
        turn.emit(Text(reply.text))
    end_thought()
    if said:
        turn.record(Text(reply.text))
    turn.add_usage(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
    # An image's cost is a guess, so such a request says nothing about the estimate.
    if reply.input_tokens and not any(map(has_image, request.messages)):
        provider.budget(request.messages).read_usage(tokens, reply.input_tokens)
        _warn_if_cut(turn, request, tokens, reply.input_tokens)
    return reply


def _warn_if_cut(turn: Turn, request: Request, tokens: int, counted: int) -> None:
    """Warn when a server counted far fewer tokens than any tokenizer would, as one does that drops the excess.

    >>> say(groq(fake.reply("Hello.", prompt_tokens=20)), "word " * 900)
    Hello.
    The server counted only 20 of about ... tokens, so it probably cut the context. Raise its context size, ...
    """
    text = "".join([request.system, *map(text_of, request.messages)])
    fewest = len(text.encode()) // MOST_BYTES_A_TOKEN
    if counted < fewest * LEAST_SHARE_COUNTED - UNCOUNTED_TOKENS:
        turn.notice(
            f"The server counted only {counted:,} of about {tokens:,} tokens, so it "
            "probably cut the context. Raise its context size, or lower context_size in settings.",
            "warning",
        )


def learn(budget: Budget, error: ProviderError, tokens: int) -> None:
    """Take the true limits from an error, so that the next request of about `tokens` comes out smaller.

    >>> budget = Budget(context=32_000)
    >>> learn(budget, ProviderError("", "shrink", limit=4096, requested=9000), 6000)
    >>> learn(budget, ProviderError("", "lower cap", limit=500), 6000)
    >>> budget.window, budget.scale, budget.output_cap
    (4096, 1.5, 400)
    """
    if error.remedy == "lower cap":
        budget.output_limit = int(min(error.limit or budget.output_cap, budget.output_cap) * LOWER_CAP_SHARE)
    if error.remedy == "shrink" and error.requested:
        # A limit of tokens a minute counts the output cap as requested too.
        reserved = budget.output_cap if error.unit == "TPM" else 0
        budget.read_usage(tokens, error.requested - reserved)
    if error.limit and error.unit == "TPM":
        budget.per_minute = error.limit
    elif error.limit and error.unit == "ITPM":
        budget.input_limit = error.limit
    elif error.limit and error.remedy == "shrink":
        budget.context = error.limit
    if error.remedy == "shrink" and tokens <= budget.limit:
        # The error gave no figure that makes the request too large, so guess one.
        budget.input_limit = max(LEAST_INPUT_LIMIT, int(tokens * budget.scale * SHRINK_SHARE))


async def wait(turn: Turn, reason: str, seconds: float) -> None:
    """Wait, with a countdown for the user; cancelling the turn ends it.

    >>> perform(chat, lambda turn: wait(turn, "Pacing", 3))
    Pacing; trying again in 3 s
    """
    while seconds > 0:
        turn.emit(Progress(reason, seconds=seconds))
        step = seconds % 1 or 1  # The fraction goes first, so that the countdown is in whole seconds.
        await clock.sleep(step)
        seconds = round(seconds - step, 3)


def require_text(reply: Reply, may_be_cut: bool = False) -> str:
    """Give a reply's text, or say plainly that there was none, or only a part.

    >>> require_text(Reply(finish="length"))
    Traceback (most recent call last):
    docchat.errors.DocchatError: The model reached its output limit before it answered; ask for less at once.
    """
    has_text = bool(reply.text.strip())
    if has_text and (may_be_cut or reply.finish not in CUT_OFF):
        return reply.text
    if has_text or reply.finish == "content_filter":
        raise DocchatError(f"The reply was cut off {CUT_OFF[reply.finish or '']}.")
    if reply.finish == "length":
        raise DocchatError("The model reached its output limit before it answered; ask for less at once.")
    raise DocchatError("The model's reply was empty; send the question again.")
