"""/quit, which the app and line mode carry out themselves."""

from docchat.commands.base import Command, needs_front_end

COMMAND = Command("quit", "", "Leave.", needs_front_end)
