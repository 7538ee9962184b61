"""LM Studio's local server."""

from docchat.providers.local import LocalServer


class LMStudio(LocalServer):
    """It lists no context size, so that is learnt from an overflow.

    >>> provider_for("lmstudio").server
    'LM Studio'
    """

    title = "LM Studio"
    address = "http://localhost:1234/v1"
    advice = "start its server with `lms server start`"


PROVIDER = LMStudio
