"""OpenAI's own API."""

from docchat.providers.habits import Habits
from docchat.providers.openai_compatible import Compatible


class OpenAI(Compatible):
    """Its reasoning models refuse `max_tokens`.

    >>> OpenAI.pick_model(["gpt-5.2", "gpt-6-sol-2026-09-01", "gpt-6-sol", "gpt-6-sol-pro"])
    'gpt-6-sol'
    """

    title = "OpenAI"
    address = "https://api.openai.com/v1"
    key_variable = "OPENAI_API_KEY"
    key_page = "https://platform.openai.com/api-keys"
    key_pattern = r"sk-(?:proj|svcacct|admin)-[\w-]{20,}|sk-[A-Za-z0-9]{48}"
    model_ids = {"openai": "~openai/gpt-sol-latest"}
    families = (r"gpt-[\d.]+(?:-sol)?", r"gpt-\d.*")
    is_on_openrouter = True
    usual_habits = Habits(cap_field="max_completion_tokens", effort="low", refused=("extra_content",))


PROVIDER = OpenAI
