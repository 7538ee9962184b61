"""Any other compatible server, named by its address alone."""

from collections.abc import Mapping

from docchat.providers.openai_compatible import Compatible


class OtherServer(Compatible):
    """A server of which nothing is known until it lists its models or refuses something.

    >>> provider_for("custom", url="https://models.example.com/v1/chat/completions").server
    'models.example.com'
    """

    may_be_small = True
    remark = "any OpenAI-compatible server"
    advice = "check that it is running"
    key_variable = "DOCCHAT_API_KEY"
    # Many services copy OpenAI's "sk-". A digit tells such a key from a hyphenated name.
    key_pattern = r"sk-(?=[\w-]{0,40}\d)[\w-]{20,}"
    usual_context = 8_192
    patience = 300

    def _headers(self) -> Mapping[str, str]:
        """Give the key as Azure's older address wants it, and else in the usual way."""
        if self.key and "api-version=" in self.url:
            return {"api-key": self.key}
        return super()._headers()


PROVIDER = OtherServer
