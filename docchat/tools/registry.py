"""The list of tools, and what their declarations give: schemas, usage lines and checked calls."""

import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from docchat.errors import DocchatError, explain
from docchat.tools.base import Argument, Result, Traits
from docchat.tools.context import ACTIVE, Context
from docchat.utils.tokens import estimate, head

# Each is the function of that name in the file of that name, which is imported at its first use.
NAMES = (
    "ls",
    "cat",
    "outline",
    "grep",
    "search",
    "table",
    "compare",
    "calculate",
    "load_image",
    "compact",
    "web_search",
)
LONGEST_VALUE_QUOTED = 80
SLACK = 1.25


@dataclass(frozen=True)
class Tool:
    """A tool as its function declares it. Every parameter is text, and is required unless it has a default.

    >>> tool = tool_named("grep")
    >>> tool.usage, tool.schema["function"]["parameters"]["required"]
    ('/grep pattern [path]', ['pattern'])
    >>> print(tool.call({"pattern": "launch", "path": "notes.md"}, Context(folder)))
    The launch is on 4 March. Maria owns the budget.
    >>> for arguments in ({}, {"pattern": 3}, {"pattern": "a", "file": "b"}):
    ...     print(tool.call(arguments, Context(folder)))
    grep needs pattern. Usage: /grep pattern [path]
    pattern must be a string, not 3.
    grep has no argument file; it takes pattern, path.
    >>> print(Tool("broken", lambda: 1 / 0, {}, (), tool.traits).call({}, Context(folder)))
    Unexpected ZeroDivisionError: division by zero
    """

    name: str
    function: Callable[..., Result]
    parameters: Mapping[str, Argument]
    required: tuple[str, ...]
    traits: Traits

    @property
    def description(self) -> str:
        """The docstring's first line; its doctests are not for the model."""
        return (self.function.__doc__ or "").partition("\n")[0]

    @property
    def usage(self) -> str:
        """The slash command's form."""
        words = [f"/{self.name}"]
        for name, argument in self.parameters.items():
            word = f"--in {name}" if argument.form == "in" else name
            words.append(word if name in self.required else f"[{word}]")
        return " ".join(words)

    @property
    def schema(self) -> dict[str, Any]:
        """The declaration for a model. Optional parameters allow null, which models often send."""
        properties: dict[str, dict[str, Any]] = {}
        for name, argument in self.parameters.items():
            properties[name] = {"type": "string" if name in self.required else ["string", "null"]}
            if argument.description:
                properties[name]["description"] = argument.description
        parameters: dict[str, Any] = {"type": "object", "properties": properties}
        if self.required:
            parameters["required"] = list(self.required)
        return {
            "type": "function",
            "function": {"name": self.name, "description": self.description, "parameters": parameters},
        }

    def call(self, arguments: Mapping[str, Any], context: Context) -> Result:
        """Check the arguments and run the tool; any failure but a cancellation is a result."""
        token = ACTIVE.set(context)
        try:
            return self.function(**self._checked(arguments))
        except Exception as error:
            context.job.check()
            return Result(error=explain(error))
        finally:
            ACTIVE.reset(token)

    def _checked(self, arguments: Mapping[str, Any]) -> dict[str, str]:
        """Drop empty arguments, and name any that is unknown, missing or not text."""
        given = {name: value for name, value in arguments.items() if value not in (None, "")}
        for name, value in given.items():
            if name not in self.parameters:
                raise DocchatError(
                    f"{self.name} has no argument {name}; it takes {', '.join(self.parameters) or 'none'}."
                )
            if not isinstance(value, str):
                raise DocchatError(f"{name} must be a string, not {json.dumps(value)[:LONGEST_VALUE_QUOTED]}.")
        if missing := [name for name in self.required if name not in given]:
            raise DocchatError(f"{self.name} needs {missing[0]}. Usage: {self.usage}")
        return given


def declared(function: Callable[..., Result]) -> Tool:
    """Read a tool's declaration from its typed function.

    >>> from docchat.tools.ls import ls
    >>> declared(ls).description
    'List a folder.'
    """
    parameters = inspect.signature(function).parameters
    return Tool(
        function.__name__,
        function,
        {name: each.annotation.__metadata__[0] for name, each in parameters.items()},
        tuple(name for name, each in parameters.items() if each.default is each.empty),
        vars(function)["traits"],
    )


@cache
def tool_named(name: str) -> Tool:
    """Load one of the tools in NAMES.

    >>> tool_named("search").usage
    '/search query [--in path]'
    """
    return declared(getattr(import_module(f"docchat.tools.{name}"), name))


def model_copy(result: Result, room: int) -> str:
    """Give what the model is sent of a result: its output cut to the room, then the notices.

    >>> print(model_copy(Result("word " * 50, notices=("p.2 has no text",)), 20))
    word word word...
    [Cut to fit; ask for a smaller part.]
    Note: p.2 has no text
    >>> model_copy(Result(error="No such file."), 99), model_copy(Result(), 99)
    ('Error: No such file.', '(no output)')
    """
    notes = head("".join(f"\nNote: {notice}" for notice in result.notices), room // 2)
    body = result.for_model or result.text or (f"Error: {result.error}" if result.error else "(no output)")
    # The slack keeps a tool's own last line, which says how to go on, when notices take some of its room.
    if estimate(body) + estimate(notes) > room * SLACK:
        body = head(body, room - estimate(notes)) + "\n[Cut to fit; ask for a smaller part.]"
    return body + notes
