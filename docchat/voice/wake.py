"""Tells speech from silence and spots the wake phrase, on this machine, with PocketSphinx."""

import re
from collections import deque
from pathlib import Path
from typing import Any

from docchat.errors import DocchatError
from docchat.utils.text import one_line
from docchat.voice.sound import AUDIBLE, BLOCK_SECONDS, RATE, level

DEFAULT_WAKE_PHRASE = "okay librarian"
QUIET, SPEECH, WAKE = b"q", b"s", b"w"
LATE_BLOCKS = 3
FEWEST_SOUNDS, MOST_SOUNDS = 7, 30
# What a match may cost, in powers of ten of likelihood. The beam is wider, so that no such match is pruned.
_COST_A_SOUND, _FREE_SOUNDS, _MOST_COST = 4, 2, 60
_BEAM = 1e-80
_LEAD_IN_BLOCKS = 10
_GAUGED_BLOCKS = 28
_PAUSE_BLOCKS = 20
_FLOOR_BLOCKS = 100
_ABOVE_FLOOR = 0.08
_LONGEST_RUN_BLOCKS = 20_000


def pronounce(phrase: str) -> list[tuple[str, str]]:
    """Give each word of a phrase with its sounds, or say why the phrase cannot be used.

    >>> pronounce("Hello, docchat!")
    [('hello', 'HH AH L OW'), ('docchat', 'D AA K CH AE T')]
    >>> pronounce("hey zorblax")
    Traceback (most recent call last):
    docchat.errors.DocchatError: The wake phrase "hey zorblax" cannot be used: "zorblax" is not in its ...
    >>> pronounce("hi")
    Traceback (most recent call last):
    docchat.errors.DocchatError: The wake phrase "hi" cannot be used: it should have three to ten syllables.
    """
    from pocketsphinx import Config

    dictionary = "\ndocchat D AA K CH AE T\n" + Path(Config()["dict"]).read_text("utf-8")
    unusable = f'The wake phrase "{one_line(phrase, 80)}" cannot be used'
    words = []
    for word in re.findall(r"\w+(?:'\w+)?", phrase.lower().replace("’", "'")):
        if not (entry := re.search(f"\n{word} (.+)", dictionary)):
            raise DocchatError(f'{unusable}: "{one_line(word, 40)}" is not in its English dictionary.')
        words.append((word, entry[1]))
    if not FEWEST_SOUNDS <= sum(len(sounds.split()) for _, sounds in words) <= MOST_SOUNDS:
        raise DocchatError(f"{unusable}: it should have three to ten syllables.")
    return words


def decoder_for(words: list[tuple[str, str]]) -> Any:
    """Make a decoder that listens for these words. Each sound adds to a match's cost, so more may cost more.

    >>> decoder_for(pronounce("okay librarian")).config["kws_threshold"]
    1e-40
    """
    from pocketsphinx import Decoder

    length = sum(len(sounds.split()) for _, sounds in words)
    cost = min(_MOST_COST, _COST_A_SOUND * (length - _FREE_SOUNDS))
    decoder = Decoder(lm=None, dict=None, samprate=RATE, loglevel="FATAL", beam=_BEAM, kws_threshold=10.0**-cost)
    for word, sounds in dict(words).items():
        decoder.add_word(word, sounds, False)
    decoder.add_keyphrase("wake", " ".join(word for word, _ in words))
    decoder.activate_search("wake")
    return decoder


class Detector:
    """Labels each block of audio as quiet, speech, or the one just after the wake phrase.

    Only speech reaches the decoder, so a quiet room costs little and does not skew its idea of a voice.

    >>> from itertools import groupby
    >>> labels = map(Detector("okay librarian").hear, blocks(silence(1) + WAKE_PHRASE + silence(1)))
    >>> [label for label, _ in groupby(labels)]
    [b'q', b's', ... b'w', ...b'q']
    """

    def __init__(self, phrase: str) -> None:
        """Load the acoustic model."""
        from pocketsphinx import Vad

        words = pronounce(phrase)
        self._decoder, self._gauge = decoder_for(words), decoder_for(words)
        self._vad = Vad(Vad.MEDIUM_STRICT, RATE, BLOCK_SECONDS)
        self._levels: deque[float] = deque(maxlen=_FLOOR_BLOCKS)
        self._unheard: deque[bytes] = deque(maxlen=_LEAD_IN_BLOCKS + _GAUGED_BLOCKS)
        self._run = self._pause = 0

    def hear(self, block: bytes) -> bytes:
        """Label the next block."""
        self._levels.append(loudness := level(block))
        is_speech = self._vad.is_speech(block) and loudness > max(AUDIBLE, min(self._levels) + _ABOVE_FLOOR)
        self._pause = 0 if is_speech else self._pause + 1
        if self._run or is_speech:
            self._run += 1
        self._unheard.append(block)
        woke = False
        if self._run == _GAUGED_BLOCKS:
            self._adapt()
            self._decoder.start_utt()
        if self._run >= _GAUGED_BLOCKS:
            while self._unheard:
                self._decoder.process_raw(self._unheard.popleft())
            woke = self._decoder.hyp() is not None
            if woke or self._pause > _PAUSE_BLOCKS or self._run > _LONGEST_RUN_BLOCKS:
                self._decoder.end_utt()
                self._run = 0
        if woke:
            return WAKE
        return SPEECH if is_speech else QUIET

    def _adapt(self) -> None:
        """Fit the decoder to this voice and room from the opening words; by itself it takes many seconds."""
        self._gauge.start_utt()
        self._gauge.process_raw(b"".join(self._unheard), full_utt=True)
        self._gauge.end_utt()
        self._decoder.set_cmn(self._gauge.get_cmn())
