"""Recognising an API key in what the user types or pastes, so that it is never saved or sent as chat."""

import re
from dataclasses import dataclass, field
from functools import cache

from docchat.providers import registry
from docchat.providers.keys import Keyring
from docchat.utils.redactor import MARK, SHORTEST_KEY

_SHELL_WORDS = r"(?:export\s+|setx?\s+|\$env:)?"
_VALUE = r"""\s*[=:]\s*["'“‘]?([\w.~+/=-]+)["'”’]?"""
SHORTEST_IN_A_SENTENCE = 20


@dataclass(frozen=True)
class TypedKey:
    """A key found in the user's text, the provider that it seems to be for, and the text with every key blanked."""

    value: str = field(repr=False)
    provider: str
    blanked: str
    is_alone: bool
    """The text held nothing else worth keeping."""


def find_key(text: str, keys: Keyring) -> TypedKey | None:
    """Find a key by its variable's name, by its form, or by its being one of the user's own.

    >>> keys = chat.session.keys
    >>> find_key('export GEMINI_API_KEY="abc123"', keys)
    TypedKey(provider='google', blanked='export GEMINI_API_KEY="[key]"', is_alone=True)
    >>> find_key("Use gsk_0123456789abcdefghijKLMN. Who is Maria?", keys)
    TypedKey(provider='groq', blanked='Use [key]. Who is Maria?', is_alone=False)
    >>> find_key("Where do I set GROQ_API_KEY=your_key for the risk-assessment-framework-2025?", keys)
    """
    text = text.strip()
    found: dict[str, str] = {}  # Each key, with its provider.
    is_alone, capitals = False, text.upper()
    for name, declared in registry.declarations().items():
        if not declared.key_variable:
            continue
        # Looking for the bare name first keeps a long paste quick.
        assignments = _assignment(declared.key_variable).finditer(text) if declared.key_variable in capitals else ()
        for match in assignments:
            is_whole = match[0] == text
            is_alone |= is_whole
            if is_whole or len(match[1]) >= SHORTEST_IN_A_SENTENCE:
                found[match[1]] = name
        own = keys.get(declared.key_variable)
        if own and len(own.value) >= SHORTEST_KEY and own.value in text:
            found.setdefault(own.value, name)
        for value in _whole_words(declared.key_pattern, text):
            found.setdefault(value, name)
    if not found:
        return None
    blanked = text
    for value in sorted(found, key=len, reverse=True):
        blanked = blanked.replace(value, MARK)
    value, provider = next(iter(found.items()))
    return TypedKey(value, provider, blanked, is_alone or blanked.strip("\"'") == MARK)


def bare_key(typed: str) -> str:
    """Take the key out of what was pasted at the prompt for one, which may be a whole line of a .env.

    >>> bare_key(" gsk_sample "), bare_key("export GROQ_API_KEY='gsk_sample'")
    ('gsk_sample', 'gsk_sample')
    """
    assigned = _assignment(r"\w+_KEY").fullmatch(typed.strip())
    return assigned[1] if assigned else typed.strip().strip("\"'")


def _whole_words(pattern: str, text: str) -> list[str]:
    """Find a pattern, but not inside a longer word. A look-behind in the pattern would be many times slower.

    >>> _whole_words(r"sk-\\d+", "sk-1 risk-2 sk-3x"), _whole_words("", "sk-1")
    (['sk-1'], [])
    """
    if not pattern:
        return []
    matches = re.finditer(rf"(?:{pattern})(?![\w-])", text)
    return [match[0] for match in matches if not text[match.start() - 1 : match.start()].isalnum()]


@cache
def _assignment(variable: str) -> re.Pattern[str]:
    """Match a variable being given a value, as a .env or any shell would."""
    return re.compile(_SHELL_WORDS + variable + _VALUE, re.IGNORECASE)
