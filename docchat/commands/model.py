"""/model: list what can answer, and switch in the middle of a conversation."""

from docchat.agent.session import Session
from docchat.agent.turn import Turn
from docchat.commands.base import Command
from docchat.config import KEY_OF, PROVIDERS
from docchat.errors import DocchatError
from docchat.events import Output
from docchat.providers.registry import choose

MOST_LISTED = 40


async def choices(session: Session) -> tuple[list[tuple[str, str]], str | None]:
    """List what /model accepts, each with a remark, and say why the server's models are missing if they are.

    >>> run(choices(chat.session))[0][:2]
    [('groq', 'needs GROQ_API_KEY'), ('openai', 'needs OPENROUTER_API_KEY')]
    """
    provider, problem = session.provider, None
    try:
        models = await provider.models()
    except DocchatError as error:
        models, problem = [], str(error)
    rows = [(name, "in use" if name == provider.model else "") for name in models]
    remarks = {"ollama": "on this machine", "quote": "no model: quotes the files", "custom": "your --base-url"}
    for name in dict.fromkeys([*PROVIDERS, *session.addresses]):
        is_keyless = name in PROVIDERS and name in KEY_OF and KEY_OF[name] not in session.keys
        rows.append(
            (
                name,
                f"in use: {provider.label}"
                if name == provider.name
                else f"needs {KEY_OF[name]}"
                if is_keyless
                else remarks.get(name) or session.settings.models[name],
            )
        )
    return rows, problem


async def model(turn: Turn, rest: str) -> None:
    """List the choices, or switch to a provider, a model of the present one, or both.

    >>> chat = groq()
    >>> say(chat, "/model")
    openai/gpt-oss-120b  in use
    openai/gpt-oss-20b
    ...
    quote                no model: quotes the files
    >>> say(chat, "/model openai/gpt-oss-20b"); say(chat, "/model quote"); say(chat, "/model gpt-9")
    Now using openai/gpt-oss-20b.
    Now using quote mode.
    Error: Name a provider first: /model groq gpt-9. /model lists them.
    """
    session = turn.session
    if not rest:
        rows, problem = await choices(session)
        providers = len({*PROVIDERS, *session.addresses})
        if problem or len(rows) > MOST_LISTED + providers:
            turn.notice(problem or f"Showing {MOST_LISTED} of {len(rows) - providers} models; any id works.")
            del rows[MOST_LISTED:-providers]
        width = max(len(name) for name, _ in rows)
        turn.show(Output("\n".join(f"{name:{width}}  {remark}".rstrip() for name, remark in rows), "table"))
        return
    name, _, model_id = rest.partition(" ")
    name = name.lower()
    if name not in (*PROVIDERS, *session.addresses):
        if not session.has_model:
            raise DocchatError(f"Name a provider first: /model groq {rest}. /model lists them.")
        name, model_id = session.provider.name, rest
    session.reload_keys()
    chosen = choose(
        session.folder,
        session.settings,
        session.keys,
        None if name == "custom" else name,
        model_id.strip() or None,
        session.addresses.get(name),
    )
    await session.use_provider(chosen)
    turn.show(f"Now using {chosen.label}.")


COMMAND = Command("model", "[provider] [model]", "List models, or switch.", model, choices=tuple(PROVIDERS))
