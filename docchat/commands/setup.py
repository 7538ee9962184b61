"""/setup: choose, prove and save a provider, and carry on the conversation with it."""

from docchat.agent.turn import Turn
from docchat.commands.base import Command
from docchat.config import are_changes_allowed, require_changes_allowed
from docchat.errors import DocchatError
from docchat.events import Progress
from docchat.setup.dialog import Dialog
from docchat.setup.typed_keys import TypedKey
from docchat.setup.wizard import SetUp, Wizard

WITHHELD = "That holds what looks like an API key, so the key was not saved and nothing was sent."


async def setup(turn: Turn, rest: str) -> None:
    """Lead the user through setup.

    >>> fake.script(fake.call("ping", word="hello"), "Hello.")
    >>> chat.session.talk_through(answers("custom", fake.url + "/v1", ""))
    >>> print(chat.send_message("/setup")); chat.send_message("Hi")
    local-model answered and called a tool. Saved in ...
    'Hello.'
    """
    require_changes_allowed("Setup")
    if not turn.session.dialog:
        raise DocchatError("/setup asks questions, so it needs a terminal; run chat --setup.")
    if not await _adopt(turn, await _wizard(turn, turn.session.dialog).run()):
        turn.show("Nothing was changed.")


async def offer_key(turn: Turn, key: TypedKey) -> None:
    """Take the place of a question that holds a key, and offer to save the key where there is a user to ask.

    >>> say(chat, "GROQ_API_KEY=gsk_sample")
    Error: That holds what looks like an API key, so the key was not saved and nothing was sent. chat --setup saves one.
    """
    if not (turn.session.dialog and are_changes_allowed()):
        raise DocchatError(f"{WITHHELD} chat --setup saves one.")
    if not await _adopt(turn, await _wizard(turn, turn.session.dialog).run_with(key)):
        turn.show(WITHHELD)
    if not key.is_alone:
        turn.notice("The rest of your message was not sent; ↑ brings it back without the key.")


def _wizard(turn: Turn, dialog: Dialog) -> Wizard:
    """Make a wizard that reports its progress to the turn."""
    session = turn.session
    root = session.folder.workspace.root
    return Wizard(dialog, root, session.settings, session.keys, lambda doing: turn.emit(Progress(doing)))


async def _adopt(turn: Turn, result: SetUp | None) -> bool:
    """Go on with the provider that was set up, and tell whether there was one."""
    if result:
        await turn.session.use_saved_provider(result.provider, result.url)
        turn.show(result.report)
    return result is not None


COMMAND = Command("setup", "", "Choose, test and save a provider.", setup, is_saved=False)
