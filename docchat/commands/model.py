"""/model: list what can answer, and switch in the middle of a conversation."""

from docchat.agent.session import Session
from docchat.agent.turn import Turn
from docchat.commands.base import Command
from docchat.config import are_changes_allowed
from docchat.errors import DocchatError
from docchat.events import Output
from docchat.providers import registry
from docchat.providers.errors import MissingModel
from docchat.providers.services import PROVIDERS
from docchat.setup.dialog import Alternative
from docchat.setup.files import save_settings

MOST_LISTED = 40
MOST_NAMED_IN_AN_ERROR = 8


async def choices(session: Session) -> tuple[list[tuple[str, str]], str | None]:
    """List what /model accepts, each with a remark, and say why the server's models are missing if they are.

    >>> run(choices(chat.session))[0][:2]
    [('groq', 'needs GROQ_API_KEY'), ('ollama', 'on this machine')]
    """
    provider, problem = session.provider, None
    try:
        models = await provider.models()
    except DocchatError as error:
        models, problem = [], str(error)
    rows = [(name, "in use" if name == provider.model else "") for name in models]
    session.keys.reload()
    rows += [(name, _remark(session, name)) for name in dict.fromkeys([*PROVIDERS, *session.addresses])]
    return rows, problem


def _remark(session: Session, name: str) -> str:
    """Say what a provider needs, or else what it would use."""
    if name == session.provider.name:
        return f"in use: {session.provider.label}"
    if name == "quote":
        return "no model: quotes the files"
    if name == registry.CUSTOM:
        return "your --base-url"
    if needed := registry.missing_key(name, session.keys):
        return f"needs {needed}"
    declared = registry.declarations()[registry.route_of(name, session.keys)]
    if declared.is_on_openrouter:
        return f"{declared.title}'s newest model"
    return registry.model_ids(session.settings).get(name) or declared.remark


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
    await _switch(turn, name, model_id.strip() or None)
    turn.show(f"Now using {session.provider.label}.")


async def _switch(turn: Turn, name: str, model_id: str | None) -> None:
    """Go on with a provider, at the address that it had in this session."""
    session = turn.session
    session.keys.reload()
    wanted = None if name == registry.CUSTOM else name  # Another server is named by its address alone.
    chosen = registry.choose(session.settings, session.keys, wanted, model_id, session.addresses.get(name))
    await session.use_provider(chosen)


async def replace_missing(turn: Turn, error: MissingModel) -> None:
    """Have the user pick another model in place of one that is gone; with nobody to ask, name them in the error.

    >>> chat = groq("Hello.", model="llama3-70b")
    >>> say(chat, "Hi")
    Error: Groq has no model llama3-70b, ... /model or --model. It has openai/gpt-oss-120b, openai/gpt-oss-20b, ...
    >>> chat.session.talk_through(answers("openai/gpt-oss-20b")); say(chat, "/retry")
    Now using openai/gpt-oss-20b.
    Hello.
    """
    session, gone = turn.session, turn.session.provider
    try:
        models = [each for each in await gone.models() if each != gone.model]
    except DocchatError:
        raise error from None
    if not models:
        raise error
    if not session.dialog:
        raise DocchatError(f"{error} It has {', '.join(models[:MOST_NAMED_IN_AN_ERROR])}.")
    cause = str(error).partition(";")[0]
    picked = await session.dialog.pick("Which model?", [Alternative(each, each) for each in models], f"{cause}.")
    if not picked:
        raise error
    await _switch(turn, gone.name, picked)
    turn.notice(f"Now using {picked}.")
    # Only a model that the next start would meet again is replaced for good, and not one from a flag.
    settings = session.settings
    default_model = settings.model or registry.model_ids(settings).get(gone.name)
    if (gone.name, gone.model) == (registry.usual_name(settings), default_model) and are_changes_allowed():
        save_settings({"model": picked})
        await session.use_saved_provider(session.provider, session.addresses.get(gone.name))


COMMAND = Command("model", "[provider] [model]", "List models, or switch.", model, choices=PROVIDERS)
