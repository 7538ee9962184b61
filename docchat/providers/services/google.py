"""Google's Gemini API, by its OpenAI-compatible route."""

from dataclasses import replace

from docchat.providers.catalogue import ListedModel
from docchat.providers.habits import Habits
from docchat.providers.openai_compatible import Compatible


class Google(Compatible):
    """Its models think by default, so a low effort is asked for.

    >>> Google.pick_model(["gemma-3-27b-it", "gemini-2.5-pro", "gemini-3.1-pro-preview", "gemini-3-flash"])
    'gemini-3.1-pro-preview'
    """

    title = "Google"
    address = "https://generativelanguage.googleapis.com/v1beta/openai"
    key_variable = "GEMINI_API_KEY"
    key_page = "https://aistudio.google.com/apikey"
    key_pattern = r"AIza[\w-]{30,}"
    model_ids = {"google": "~google/gemini-pro-latest"}
    families = ("gemini-pro-latest", r"gemini-[\d.]+-pro(?:-preview)?", r"gemini-\d.*")
    is_on_openrouter = True
    usual_habits = Habits(effort="low")

    async def catalogue(self) -> list[ListedModel]:
        """List the models, without the "models/" before each id."""
        return [replace(each, id=each.id.removeprefix("models/")) for each in await super().catalogue()]


PROVIDER = Google
