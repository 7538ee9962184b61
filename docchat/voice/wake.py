"""Tells speech from silence and spots the wake phrase, on this machine, with PocketSphinx."""

import re
from collections import deque
from typing import Any

from docchat.display import one_line
from docchat.errors import DocchatError
from docchat.voice.sound import AUDIBLE, BLOCK_SECONDS, RATE, level

DEFAULT_WAKE_PHRASE = "okay docchat"
QUIET, SPEECH, WAKE = b"q", b"s", b"w"
LATE_BLOCKS = 3
FEWEST_SOUNDS, MOST_SOUNDS = 7, 30
_LEAD_IN_BLOCKS = 10
_PAUSE_BLOCKS = 20
_LONGEST_RUN_BLOCKS = 20_000


def decoder_for(phrase: str) -> Any:
    """Make a decoder that listens for a phrase, or say why the phrase cannot be used.

    >>> decoder_for("Hello, librarian!").current_search()
    'wake'
    >>> decoder_for("hey zorblax")
    Traceback (most recent call last):
    docchat.errors.DocchatError: The wake phrase "hey zorblax" cannot be used: "zorblax" is not in its ...
    >>> decoder_for("hi")
    Traceback (most recent call last):
    docchat.errors.DocchatError: The wake phrase "hi" cannot be used: it should have three to ten syllables.
    """
    from pocketsphinx import Decoder
    decoder = Decoder(lm=None, samprate=RATE, loglevel="FATAL")
    decoder.add_word("docchat", "D AA K CH AE T", False)
    words = re.findall(r"\w+(?:'\w+)?", phrase.lower().replace("’", "'"))
    unusable = f'The wake phrase "{one_line(phrase, 80)}" cannot be used'
    sounds = 0
    for word in words:
        if not (spelt := decoder.lookup_word(word)):
            raise DocchatError(f'{unusable}: "{one_line(word, 40)}" is not in its English dictionary.')
        sounds += len(spelt.split())
    if not FEWEST_SOUNDS <= sounds <= MOST_SOUNDS:
        raise DocchatError(f"{unusable}: it should have three to ten syllables.")
    # Each sound adds to the cost of a true match, so a longer phrase is allowed a worse one.
    decoder.config["kws_threshold"] = 10.0 ** -min(60, 7 * (sounds - 5))
    decoder.add_keyphrase("wake", " ".join(words))
    decoder.activate_search("wake")
    return decoder


class Detector:
    """Labels each block of audio as quiet, speech, or the one just after the wake phrase.

    Only speech reaches the decoder, so a quiet room costs little and does not skew its idea of a voice.

    >>> from itertools import groupby
    >>> from tests.fake_speech import WAKE_PHRASE, blocks, silence
    >>> labels = map(Detector("okay docchat").hear, blocks(silence(1) + WAKE_PHRASE + silence(1)))
    >>> [label for label, _ in groupby(labels)]
    [b'q', b's', ... b'w', ...b'q']
    """

    def __init__(self, phrase: str) -> None:
        """Load the acoustic model."""
        from pocketsphinx import Vad
        self._decoder = decoder_for(phrase)
        self._vad = Vad(Vad.MEDIUM_STRICT, RATE, BLOCK_SECONDS)
        self._unheard: deque[bytes] = deque(maxlen=_LEAD_IN_BLOCKS)
        self._run = self._pause = 0

    def hear(self, block: bytes) -> bytes:
        """Label the next block."""
        is_speech = self._vad.is_speech(block) and level(block) > AUDIBLE
        self._pause = 0 if is_speech else self._pause + 1
        self._unheard.append(block)
        if not self._run:
            if not is_speech:
                return QUIET
            self._decoder.start_utt()
        self._run += 1
        while self._unheard:
            self._decoder.process_raw(self._unheard.popleft())
        woke = self._decoder.hyp() is not None
        if woke or self._pause > _PAUSE_BLOCKS or self._run > _LONGEST_RUN_BLOCKS:
            self._decoder.end_utt()
            self._run = 0
        return WAKE if woke else SPEECH if is_speech else QUIET
