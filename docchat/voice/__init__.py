"""Speaking answers, recording questions and waiting for a wake phrase. Nothing heavy loads on import."""

from docchat.voice.account import Account, require
from docchat.voice.listener import listen
from docchat.voice.recorder import record, transcribe
from docchat.voice.speaker import Speaker
from docchat.voice.wake import DEFAULT_WAKE_PHRASE

__all__ = ["DEFAULT_WAKE_PHRASE", "Account", "Speaker", "listen", "record", "require", "transcribe"]
