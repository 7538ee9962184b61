"""What the servers that people run themselves have in common."""

from urllib.parse import urlsplit

from docchat.providers.connection import extend
from docchat.providers.openai_compatible import Compatible


class LocalServer(Compatible):
    """A server on the user's machine. Its context is small until it says otherwise, and a CPU may keep it silent long.

    >>> LocalServer.tidy_address("http://localhost:1234")
    'http://localhost:1234/v1'
    """

    is_local = True
    may_be_small = True
    remark = "on this machine"
    advice = "check that it is running"
    usual_context = 4_096
    patience = 300

    @classmethod
    def tidy_address(cls, url: str) -> str:
        """Add the /v1 that is often left out."""
        return url if urlsplit(url).path else extend(url, "v1")
