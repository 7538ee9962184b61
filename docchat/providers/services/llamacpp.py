"""llama.cpp's llama-server."""

from docchat.providers.local import LocalServer


class LlamaCpp(LocalServer):
    """It lists its one model with the context size.

    >>> provider_for("llamacpp").server
    'llama.cpp'
    """

    title = "llama.cpp"
    address = "http://localhost:8080/v1"
    advice = "start it with `llama-server -m MODEL.gguf --jinja`"


PROVIDER = LlamaCpp
