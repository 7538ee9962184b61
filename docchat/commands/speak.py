"""/speak, which the app and line mode carry out themselves."""

from docchat.commands.base import Command, needs_front_end

COMMAND = Command("speak", "", "Read answers aloud, or stop.", needs_front_end)
