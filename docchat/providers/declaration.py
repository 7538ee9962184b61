"""What is declared of a provider, and what one use of it is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from docchat.providers.catalogue import newest
from docchat.providers.habits import Habits
from docchat.providers.keys import Keyring


class Declaration:
    """The facts about a provider, as class attributes. Flags, settings, /model and /setup all read them from here.

    >>> class Acme(Declaration):
    ...     title, address, families = "Acme", "https://api.acme.example/v1", (r"acme-\\d+",)
    >>> Acme.pick_model(["acme-2", "acme-mini", "acme-10"])
    'acme-10'
    """

    title: ClassVar[str] = ""
    address: ClassVar[str] = ""
    is_local: ClassVar[bool] = False
    """It usually runs on the user's machine, and needs no key."""
    remark: ClassVar[str] = ""
    """A few words beside its name in a list."""
    advice: ClassVar[str] = "check your network connection"
    """What to do when it cannot be reached."""

    key_variable: ClassVar[str] = ""
    key_page: ClassVar[str] = ""
    """Where a user gets a key."""
    key_pattern: ClassVar[str] = ""
    """What its keys look like, so that one pasted into the chat is recognised."""

    model_ids: ClassVar[Mapping[str, str]] = {}
    """Default ids by role, which [models] in the settings replaces. The role with the provider's name is for chat."""
    families: ClassVar[Sequence[str]] = ()
    """Patterns for the models to prefer, best first, when one is chosen from the server's own list."""
    is_on_openrouter: ClassVar[bool] = False
    """It is reached through OpenRouter when that key is set, and its `model_ids` are OpenRouter's."""

    usual_context: ClassVar[int] = 128_000
    usual_habits: Habits = Habits()
    patience: ClassVar[float] = 120
    """The seconds that it may take to send the next part of a reply."""

    @classmethod
    def pick_model(cls, names: Sequence[str]) -> str:
        """Pick from the server's chat models: the newest of a preferred family, else the first."""
        return newest(names, cls.families) or names[0]

    @classmethod
    def address_in(cls, environment: Mapping[str, str]) -> str | None:
        """Read an address from a variable of the provider's own, where it has one beside NAME_BASE_URL."""
        return None

    @classmethod
    def tidy_address(cls, url: str) -> str:
        """Turn an address as the user gave it into the one that requests start with."""
        return url


@dataclass(frozen=True)
class Endpoint:
    """One use of a provider: the name that it was chosen by, its address, its model if one is known, and its key."""

    name: str
    url: str
    model: str
    keys: Keyring
    key_name: str
    model_ids: Mapping[str, str]
    context_size: int | None = None

    @property
    def key(self) -> str | None:
        """The key that is set now, if any."""
        key = self.keys.get(self.key_name)
        return key.value if key else None
