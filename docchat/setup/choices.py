"""What setup offers: the providers, the servers that are running on this machine, and what each would be sent."""

import asyncio

from docchat.config import Settings
from docchat.errors import DocchatError
from docchat.providers import registry
from docchat.providers.catalogue import ListedModel
from docchat.providers.connection import host_of
from docchat.providers.keys import Keyring
from docchat.providers.openai_compatible import Compatible
from docchat.setup.dialog import Alternative

LOCAL = "local"
LOOKING_SECONDS = 5


def local_names() -> list[str]:
    """Name the providers that run on the user's machine.

    >>> local_names()
    ['ollama', 'lmstudio', 'llamacpp']
    """
    return [name for name, declared in registry.declarations().items() if declared.is_local]


def provider_rows(keys: Keyring) -> list[Alternative]:
    """List the providers, with the local ones as one row, and note the keys that are already set.

    >>> _ = Path(".env").write_text("OPENAI_API_KEY=sk-sample")
    >>> for row in provider_rows(registry.open_keyring(workspace.root)):
    ...     print(row.label, "|", row.remark)
    Groq | free, and the default
    A local server | Ollama, LM Studio, llama.cpp
    OpenRouter | one key for many vendors' models
    OpenAI | OPENAI_API_KEY is set
    Anthropic |
    Google |
    Another address | any OpenAI-compatible server
    """
    declarations = registry.declarations()
    local_titles = ", ".join(declarations[name].title for name in local_names())
    rows = {}
    for name, declared in declarations.items():
        if declared.is_local:
            rows[LOCAL] = Alternative(LOCAL, "A local server", local_titles)
            continue
        served_by = declarations[registry.route_of(name, keys)]
        remarks = [declared.remark]
        if served_by is not declared:
            remarks.append(f"through {served_by.title}")
        if served_by.key_variable in keys:
            remarks.append(f"{served_by.key_variable} is set")
        rows[name] = Alternative(name, declared.title or "Another address", "; ".join(filter(None, remarks)))
    return list(rows.values())


async def running_servers(settings: Settings, keys: Keyring) -> list[Compatible]:
    """Look for each local server at its address, all at once; say where, if none answers.

    >>> settings = Settings(addresses={"llamacpp": fake.url})
    >>> [server.server for server in run(running_servers(settings, chat.session.keys))]
    ['llama.cpp']
    """
    servers = [registry.connect(settings, keys, name) for name in local_names()]
    answered = await asyncio.gather(*map(_answers, servers))
    if not any(answered):
        places = ", ".join(f"{server.server} at {host_of(server.url)}" for server in servers)
        raise DocchatError(f"No local server answered. I looked for {places}. Start one, or pick Another address.")
    return [server for server, has_answered in zip(servers, answered) if has_answered]


async def _answers(server: Compatible) -> bool:
    """Tell whether a server lists its models in good time."""
    try:
        await asyncio.wait_for(chat_models(server), LOOKING_SECONDS)
    except (DocchatError, TimeoutError):
        return False
    return True


async def chat_models(provider: Compatible) -> list[ListedModel]:
    """List a server's chat models: its own before a cloud's, and those with tools first.

    >>> fake.play("ollama")
    >>> [model.id for model in run(chat_models(provider_for("ollama", url=fake.url)))]
    ['qwen3:8b', 'gpt-oss:20b', 'gemma3:4b', 'gpt-oss:120b-cloud', 'my-assistant:latest']
    """
    try:
        models = [model for model in await provider.catalogue() if model.can_chat]
    finally:
        await provider.close()
    return sorted(models, key=lambda model: (model.is_cloud, not model.has_tools))


def model_row(model: ListedModel) -> Alternative:
    """Make a model's row, with what should be known before picking it.

    >>> model_row(ListedModel("gpt-oss:120b-cloud", is_cloud=True)).remark
    'cloud: sends your text to ollama.com'
    """
    if model.is_cloud:
        return Alternative(model.id, model.id, "cloud: sends your text to ollama.com")
    return Alternative(model.id, model.id, "" if model.has_tools else "cannot call tools")


def what_leaves(url: str, through_router: bool = False) -> str:
    """Say what a server at this address would be sent, and whether that leaves the machine.

    >>> print(what_leaves("https://api.groq.com"))
    Your questions, file names and the parts of files that the model reads will be sent to api.groq.com.
    >>> print(what_leaves("http://localhost:8080/v1"))
    Your questions, file names and the parts of files that the model reads go only to localhost:8080, on this machine.
    """
    from docchat.utils.http import is_loopback

    what, host = "Your questions, file names and the parts of files that the model reads", host_of(url)
    if through_router:
        return f"{what} will be sent to {host}, which passes them to the model's vendor."
    if is_loopback(url):
        return f"{what} go only to {host}, on this machine."
    if url.lower().startswith("http:"):
        return f"{what} will be sent to {host}, unencrypted."
    return f"{what} will be sent to {host}."
