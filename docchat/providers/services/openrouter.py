"""OpenRouter, which passes requests on to many vendors."""

from docchat.providers.openai_compatible import Compatible


class OpenRouter(Compatible):
    """Its aliases, which start with a tilde, follow each vendor's latest model.

    >>> provider_for("openrouter", key="sk-or-sample").model
    '~openai/gpt-sol-latest'
    """

    title = "OpenRouter"
    address = "https://openrouter.ai/api/v1"
    remark = "one key for many vendors' models"
    key_variable = "OPENROUTER_API_KEY"
    key_page = "https://openrouter.ai/keys"
    key_pattern = r"sk-or-[\w-]{20,}"
    model_ids = {"openrouter": "~openai/gpt-sol-latest"}


PROVIDER = OpenRouter
