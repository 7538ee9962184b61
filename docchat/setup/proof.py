"""The one small request that proves a provider works. It holds nothing of the user's."""

from dataclasses import replace

from docchat.errors import DocchatError
from docchat.providers.base import Reply, Request, ignore
from docchat.providers.errors import ProviderError
from docchat.providers.openai_compatible import Compatible
from docchat.utils.threads import in_thread

_PING = {
    "name": "ping",
    "description": "Test the connection.",
    "parameters": {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]},
}
WITH_A_TOOL = Request(
    "You are testing a connection.",
    [{"role": "user", "content": 'Call the tool ping with the word "hello".'}],
    [{"type": "function", "function": _PING}],
    output_cap=200,
)
WITHOUT_TOOLS = replace(WITH_A_TOOL, messages=[{"role": "user", "content": "Say hello."}], tools=())


async def prove(provider: Compatible) -> str:
    """Ask the model to call a tool, and say how it did; raise DocchatError if it cannot be used.

    >>> fake.script(fake.call("ping", word="hello"), "I would rather not.")
    >>> run(prove(provider_for("llamacpp", url=fake.url)))
    'local-model answered and called a tool.'
    >>> run(prove(provider_for("llamacpp", url=fake.url)))
    'local-model answered, but did not call the tool that it was asked to; a larger model may do better.'
    """
    await in_thread(provider.warm_up)
    try:
        await provider.prepare()
        provider.forget_lessons()
        reply = await _first_reply(provider)
    finally:
        await provider.close()
    if reply.calls:
        return f"{provider.model} answered and called a tool."
    if not reply.text.strip():
        raise DocchatError(f"{provider.model} gave an empty reply; try another model.")
    if not provider.has_tools:
        return f"{provider.model} answered, but it cannot call tools, so docchat will search for it."
    return f"{provider.model} answered, but did not call the tool that it was asked to; a larger model may do better."


async def _first_reply(provider: Compatible) -> Reply:
    """Get a reply with the tool on offer or, from a model that has no tools, without it."""
    try:
        return await provider.reply(WITH_A_TOOL, ignore, ignore)
    except ProviderError as error:
        if error.remedy != "no tools":
            raise
    return await provider.reply(WITHOUT_TOOLS, ignore, ignore)
