"""/listen, which the app and line mode carry out themselves."""

from docchat.commands.base import Command, needs_front_end

COMMAND = Command("listen", "", "Wait for the wake phrase, or stop.", needs_front_end)
