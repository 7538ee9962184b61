"""Anthropic's own API, by its OpenAI-compatible route."""

from collections.abc import Mapping

from docchat.providers.connection import extend, without_ending
from docchat.providers.habits import Habits
from docchat.providers.openai_compatible import Compatible


class Anthropic(Compatible):
    """Its list of models is on its native API, which wants the key in a header of its own.

    >>> Anthropic.tidy_address("https://api.anthropic.com")
    'https://api.anthropic.com/v1'
    """

    title = "Anthropic"
    address = "https://api.anthropic.com/v1"
    key_variable = "ANTHROPIC_API_KEY"
    key_page = "https://console.anthropic.com/settings/keys"
    key_pattern = r"sk-ant-[\w-]{20,}"
    model_ids = {"anthropic": "~anthropic/claude-opus-latest"}
    families = (r"claude-opus-[\d-]+", r"claude-sonnet-[\d-]+")
    is_on_openrouter = True
    usual_context = 200_000
    usual_habits = Habits(refused=("extra_content",))

    @classmethod
    def tidy_address(cls, url: str) -> str:
        """Add /v1, which ANTHROPIC_BASE_URL leaves out by custom."""
        return extend(without_ending(url, "/v1"), "v1")

    def _headers(self) -> Mapping[str, str]:
        """Give the key for both APIs."""
        return {**super()._headers(), "x-api-key": self.key or "", "anthropic-version": "2023-06-01"}


PROVIDER = Anthropic
