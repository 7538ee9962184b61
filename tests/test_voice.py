"""Speaking, recording and listening, through the real device process with a stand-in sound card."""

import asyncio
import os
import subprocess
import sys
from contextlib import aclosing
from dataclasses import replace

import pytest

from docchat.errors import DocchatError
from docchat.utils import clock
from docchat.voice import DEFAULT_WAKE_PHRASE, Speaker, child, listen, record, recorder, require, transcribe
from docchat.voice.sound import Sound, read_wav
from tests.fake_speech import QUESTION, WAKE_PHRASE, FakeSpeech, Refusal, SoundCard, samples_of, silence


@pytest.fixture
def speech():
    """Groq's audio endpoints."""
    with FakeSpeech() as fake:
        yield fake


@pytest.fixture
def waits(monkeypatch):
    """Make waiting free for docchat and the fake alike, and list the waits."""
    waited = []

    async def sleep(seconds):
        """Move the clock on."""
        waited.extend([seconds] if seconds else [])

    monkeypatch.setattr(clock, "now", lambda: sum(waited))
    monkeypatch.setattr(clock, "sleep", sleep)
    return waited


async def say(account, *answers):
    """Speak answers, streamed a few characters at a time, and give the problems reported."""
    problems = []
    speaker = Speaker(account, problems.append)
    for answer in answers:
        for at in range(0, len(answer), 7):
            speaker.feed(answer[at : at + 7])
        speaker.finish()
        await speaker.wait()
    await speaker.close()
    return problems


async def until(condition):
    """Wait for something that must happen."""
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


def is_running(pid):
    """Tell whether a process is alive."""
    return subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout[:1] not in b"Z"


@pytest.mark.parametrize(
    "missing, needs, sentence",
    [
        ("library", "speaker", "Voice needs the PortAudio library: install libportaudio2"),
        ("input", "microphone", "No microphone was found"),
        ("output", "speaker", "No speaker was found"),
    ],
)
def test_what_is_missing_is_one_sentence_without_native_noise(missing, needs, sentence, speech, monkeypatch, capfd):
    """The stand-in prints to both descriptors, as ALSA and JACK do."""
    SoundCard(monkeypatch, missing=missing)
    with pytest.raises(DocchatError, match=f"^{sentence}[^\n]*$"):
        require(speech.account, **{needs: True})
    assert capfd.readouterr() == ("", "")


def test_a_missing_extra_says_what_to_install(speech, monkeypatch):
    """It is named before the key or a device."""
    monkeypatch.setitem(sys.modules, "sounddevice", None)
    with pytest.raises(DocchatError, match=r'pip install "\.\[voice\]"'):
        require(replace(speech.account, key=None), microphone=True)


def test_importing_loads_nothing_heavy():
    """Start-up pays nothing for voice or the server."""
    code = "import sys, docchat.voice, docchat.serve; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"groq", "httpx", "sounddevice", "pocketsphinx", "textual", "aiohttp", "markdown_it"}


async def test_a_long_answer_is_played_in_order_within_the_limits(speech, waits, monkeypatch):
    """Long sentences meet the limit on characters before the one on requests; none is ever refused."""
    card, answer = SoundCard(monkeypatch), " ".join(f"Part {number} {'is long ' * 22}too." for number in range(9))
    assert await say(speech.account, answer) == []
    assert card.played() == speech.spoken and " ".join(speech.spoken) == answer
    assert (len(speech.spoken), speech.refusals, len(waits)) == (9, [], 1)


async def test_speech_starts_before_the_answer_ends_and_stop_silences_it(speech, monkeypatch):
    """Only one piece is fetched ahead, and the next answer is spoken as usual."""
    card, problems = SoundCard(monkeypatch), []
    card.hold.touch()
    speaker = Speaker(speech.account, problems.append)
    speaker.feed("It is due in March. ")
    await until(card.played)
    speaker.feed("Interest runs after that. " * 40)
    await until(lambda: len(speech.spoken) == 2)
    assert speaker.speaking
    speaker.stop()
    speaker.stop()
    await speaker.wait()
    assert not speaker.speaking and not any(map(is_running, card.pids()))
    card.hold.unlink()
    speaker.feed("Next")
    speaker.finish()
    await speaker.wait()
    await speaker.close()
    assert (card.played(), len(speech.spoken), problems) == (["It is due in March.", "Next"], 3, [])


@pytest.mark.parametrize(
    "faults, sentence",
    [
        ([Refusal(400, "model_terms_required", "Terms")], "Accept the terms of"),
        ([Refusal(401, "invalid_api_key", "No")], "Groq refused the key"),
        ([Refusal(429, "", "Rate limit reached for model `m` (RPD). Please try again in 2h")], "daily limit"),
        ([Refusal(503, None, "Over \x1b[31mcapacity")] * 3, "Groq failed: Over ␛[31mcapacity"),
        ([("audio/wav", b"RIFF")], "not 16-bit WAV"),
    ],
)
async def test_a_failure_is_told_once_and_costs_one_answer(faults, sentence, speech, waits, monkeypatch):
    """The rest of that answer is not requested."""
    card, speech.faults = SoundCard(monkeypatch), list(faults)
    problems = await say(speech.account, "One more sentence. " * 30, "Better.")
    assert len(problems) == 1 and sentence in problems[0]
    assert card.played() == speech.spoken == ["Better."]


async def test_a_limit_that_another_program_used_up_is_waited_out(speech, waits, monkeypatch):
    """The wait is the one that Groq names."""
    card, speech.used = SoundCard(monkeypatch), [(-30, 1)] * 10
    assert await say(speech.account, "Hello.") == []
    assert (card.played(), waits) == (["Hello."], [30.01])


async def test_a_busy_speaker_or_a_lost_connection_is_told_once(monkeypatch):
    """Neither is raised."""
    SoundCard(monkeypatch, missing="access")
    with FakeSpeech() as fake:
        assert await say(fake.account, "One more sentence. " * 30) == [
            "Speech stopped. The speaker cannot be used: Device unavailable"
        ]
    assert await say(fake.account, "Hello.") == ["Speech stopped. Groq cannot be reached; check the connection."]


async def test_a_recording_is_bounded_and_uploaded_whole(speech, monkeypatch):
    """It ends by itself, with what the microphone heard, and the meter moves."""
    assert len(Sound(silence(recorder.LONGEST_RECORDING)).wav()) < 25_000_000
    monkeypatch.setattr(recorder, "LONGEST_RECORDING", 1.5)
    card, levels = SoundCard(monkeypatch, hears=QUESTION), []
    wav = await record(asyncio.Event(), levels.append)
    assert await transcribe(speech.account, wav) == "Who owns the budget?"
    assert samples_of(speech.uploads[0]) == QUESTION.ljust(len(silence(1.5)), b"\0")
    assert levels[-1] == 0 and 0.5 < max(levels) <= 1 and not is_running(*card.pids())


@pytest.mark.parametrize(
    "samples, fault, key, sentence",
    [
        (b"", None, "k", "No speech"),
        (silence(3), None, "k", "No speech"),
        (QUESTION, None, None, "needs a key"),
        (QUESTION, None, "“gsk”", "paste it again"),
        (QUESTION, b'{"text": " ."}', "", "No speech"),
        (QUESTION, b"[]", "", "no transcript"),
        (QUESTION, b"<html>", "", "cannot be read"),
    ],
    ids=range(7),
)
async def test_a_failed_transcription_is_one_sentence(samples, fault, key, sentence, speech):
    """Silence is never uploaded."""
    speech.faults = [("application/json", fault)] if fault else []
    with pytest.raises(DocchatError, match=sentence):
        await transcribe(speech.account if fault else replace(speech.account, key=key), Sound(samples).wav())
    assert speech.uploads == speech.refusals == []


async def test_only_what_follows_the_phrase_is_given(monkeypatch):
    """Talk before it is dropped, the phrase is dropped, and so is a phrase that docchat said itself."""
    asking, marked = WAKE_PHRASE + silence(0.3), QUESTION + silence(0.3) + QUESTION
    own_voice = asking + QUESTION + silence(2)
    card = SoundCard(monkeypatch, own_voice + QUESTION + silence(2) + (asking + marked + silence(2)) * 2)
    muted, states = iter([True] * round(Sound(WAKE_PHRASE).seconds / 0.03)), []
    questions = listen(DEFAULT_WAKE_PHRASE, lambda: next(muted, False), states.append, lambda level: None)
    async with aclosing(questions), asyncio.timeout(60):
        heard = [read_wav(await anext(questions))]
        await until(lambda: len(states) == 5)
        heard.append(read_wav(await anext(questions)))
    for sound in heard:
        assert Sound(sound.samples[: sound.samples.index(marked)]).seconds < 0.6
    assert states == ["waiting", "recording"] * 2 + ["waiting"] and not is_running(*card.pids())


def test_the_microphone_closes_when_its_parent_dies(monkeypatch):
    """All that the process sees of that is its pipe closing."""
    SoundCard(monkeypatch)
    command, options = child.launch("record")
    with subprocess.Popen(command, **options) as process:
        assert process.stdout.readline() == child.OK
        process.stdin.close()
        assert process.wait(30) == 0


async def test_a_microphone_that_dies_is_one_sentence(monkeypatch):
    """As when its driver crashes."""
    card, killed = SoundCard(monkeypatch), []
    with pytest.raises(DocchatError, match="stopped working"):
        await record(asyncio.Event(), lambda level: killed or killed.append(os.kill(*card.pids(), 9)))
