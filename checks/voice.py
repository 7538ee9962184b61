"""Voice through a real audio stack: PortAudio, ALSA and a private PulseAudio server with virtual devices.

checks/install_audio.sh && python -m checks.voice
"""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from array import array
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing, contextmanager, suppress
from pathlib import Path

import pexpect
import pyte

from checks.common import OFFICE, QUESTION, expect, private_home, running
from docchat.errors import DocchatError
from docchat.voice import DEFAULT_WAKE_PHRASE, Speaker, listen, record, require, transcribe
from docchat.voice.sound import RATE, Sound
from tests.fake_speech import KEY, SPEECH_RATE, FakeSpeech, samples_of, silence

ALIKE = 0.9
RAW = ["--raw", "--format=s16le", "--channels=1", f"--rate={RATE}"]


def synthesise(text, rate=RATE, voice="rms"):
    """Speak text with Flite."""
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        subprocess.run(["flite", "-voice", voice, "-t", text, "-o", file.name], check=True)
        return subprocess.check_output(["sox", "-V0", file.name, "-t", "s16", "-r", str(rate), "-"])


def likeness(wanted, heard):
    """Give the best correlation of one sound's loudness curve with any stretch of another's."""

    def curve(samples):
        """Measure loudness every 10 ms."""
        values, step = array("h", samples[: len(samples) // 2 * 2]), RATE // 100
        return [sum(map(abs, values[at : at + step])) for at in range(0, len(values), step)]

    short, long = curve(wanted), curve(silence(1) + heard + silence(1))
    stretches = (long[at : at + len(short)] for at in range(len(long) - len(short)))
    return max((statistics.correlation(short, each) for each in stretches if len(set(each)) > 1), default=0)


def expect_heard(what, wanted, heard):
    """Expect one sound to be in another."""
    score = likeness(wanted, heard)
    expect(f"{what} (likeness {score:.2f}, at least {ALIKE})", score >= ALIKE)


@contextmanager
def sound_server(folder):
    """Run PulseAudio with a null sink as the speaker, and another whose monitor is the microphone."""
    sinks = [f"module-null-sink sink_name={name} norewinds=1" for name in ("speaker", "mouth")]
    modules = [*sinks, f"module-native-protocol-unix auth-anonymous=1 socket={folder}/pulse.socket"]
    with running(
        ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)],
        stderr=subprocess.DEVNULL,
    ):
        deadline = time.monotonic() + 30
        while subprocess.run(["pactl", "set-default-source", "mouth.monitor"], capture_output=True).returncode:
            if time.monotonic() > deadline:
                raise SystemExit("PulseAudio did not start.")
            time.sleep(0.1)
        subprocess.run(["pactl", "set-default-sink", "speaker"], check=True)
        yield


def utter(samples):
    """Say something into the microphone."""
    subprocess.run(["pacat", "--device=mouth", *RAW], input=silence(0.5) + samples + silence(1), check=True)


@contextmanager
def overheard():
    """Collect what comes out of the speaker during a block."""
    heard = bytearray()
    with tempfile.TemporaryFile() as file:
        with running(["parec", "--device=speaker.monitor", "--latency-msec=100", *RAW], stdout=file):
            yield heard
            time.sleep(0.5)
        file.seek(0)
        heard += file.read()


async def say(account, text):
    """Start speaking an answer, streamed word by word."""
    speaker = Speaker(account, lambda problem: expect(problem, False))
    for word in text.split(" "):
        speaker.feed(f"{word} ")
    speaker.finish()
    return speaker


async def check_recording(fake):
    """Speech goes in at the microphone, and arrives as a valid WAV."""
    stop, is_open, question = asyncio.Event(), asyncio.Event(), synthesise(QUESTION)
    recording = asyncio.create_task(record(stop, lambda level: is_open.set()))
    await is_open.wait()
    await asyncio.to_thread(utter, question)
    stop.set()
    expect("a recording is transcribed", await transcribe(fake.account, await recording) == QUESTION)
    expect_heard("the upload holds the question", question, samples_of(fake.uploads[-1]))


async def check_speaking(fake):
    """An answer comes out of the speaker, and stops when told to."""
    with overheard() as heard:
        speaker = await say(fake.account, "It needs **ninety days** [msa.txt:3]. Notice must be in writing.")
        await speaker.wait()
        await speaker.close()
    expect(f"only prose is sent: {fake.spoken}", fake.spoken == ["It needs ninety days.", "Notice must be in writing."])
    for text in fake.spoken:
        expect_heard(f"the speaker plays {text!r}", synthesise(text, voice="slt"), heard)
    speaker, playing = await say(fake.account, "This goes on, " * 40), b""
    while not any(playing):
        with overheard() as playing:
            await asyncio.sleep(1)
    await speaker.close()
    await asyncio.sleep(0.5)
    with overheard() as heard:
        await asyncio.sleep(1)
    expect("stopping silences it", heard and not any(heard))


async def check_listening(fake):
    """Only the question after the phrase is given, and docchat's own voice wakes it only if not muted."""
    states, speakers, question = asyncio.Queue(), [], synthesise(QUESTION)
    questions = listen(
        DEFAULT_WAKE_PHRASE,
        lambda: any(speaker.speaking for speaker in speakers),
        states.put_nowait,
        lambda level: None,
    )
    async with aclosing(questions):
        asked = asyncio.ensure_future(anext(questions))
        await states.get()
        await asyncio.to_thread(utter, synthesise("This remark is private and must stay in the room."))
        expect("other speech does not wake it", states.empty())
        await asyncio.to_thread(utter, synthesise("Okay librarian.") + question)
        heard = samples_of(await asked)
        expect_heard("the question after the wake phrase is recorded", question, heard)
        expect("nothing before it is", Sound(heard).seconds < Sound(question).seconds + 1.8)
        expect("states are reported", [await states.get(), await states.get()] == ["recording", "waiting"])
        subprocess.run(["pactl", "set-default-sink", "mouth"], check=True)
        for is_muted in (True, False):
            speaker = await say(fake.account, "To wake me, say okay librarian.")
            speakers[:] = [speaker] if is_muted else []
            await speaker.wait()
            await speaker.close()
            await asyncio.sleep(1.5)
            expect(
                "its own voice does not wake it" if is_muted else "the same voice does when not muted",
                states.empty() == is_muted,
            )
        subprocess.run(["pactl", "set-default-sink", "speaker"], check=True)


async def check_parts(fake):
    """Run the checks of each part."""
    require(fake.account, microphone=True, speaker=True)
    for check in (check_recording, check_speaking, check_listening):
        async with asyncio.timeout(120):
            await check(fake)


def check_app(fake):
    """The full-screen app dictates into its input box, and answers aloud a question after the wake phrase."""
    screen = pyte.Screen(140, 40)
    stream = pyte.ByteStream(screen)
    app = pexpect.spawn(
        sys.executable,
        ["-m", "docchat", "-C", str(OFFICE), "--provider", "quote", "--speak"],
        env=os.environ | {"GROQ_API_KEY": KEY, "GROQ_BASE_URL": fake.url, "TERM": "xterm-256color"},
        dimensions=(screen.lines, screen.columns),
    )

    def shows(text, seconds=90):
        """Keep drawing until the screen shows some text or the time is up, and tell which."""
        deadline = time.monotonic() + seconds
        while text not in "\n".join(screen.display) and time.monotonic() < deadline:
            with suppress(pexpect.TIMEOUT):
                stream.feed(app.read_nonblocking(65536, 0.1))
        return text in "\n".join(screen.display)

    def say_while_drawing(samples):
        """Speak into the microphone without letting the terminal's buffer fill."""
        with ThreadPoolExecutor() as pool:
            uttering = pool.submit(utter, silence(2) + samples)
            while not uttering.done():
                shows("\0", 0.2)

    with closing(app):
        expect("app: --speak turns speech on", shows("read aloud"))
        app.sendcontrol("r")
        expect("app: the status line shows the open microphone", shows("MIC"))
        say_while_drawing(synthesise(QUESTION))
        app.sendcontrol("r")
        expect("app: the words land in the input box", shows(QUESTION))
        expect_heard("app: the upload holds the question", synthesise(QUESTION), samples_of(fake.uploads[-1]))
        app.sendcontrol("u")
        shows("\0", 1)
        app.send("/listen\r")
        expect("app: /listen waits for the phrase", shows("Listening for"))
        fake.spoken.clear()
        with overheard() as heard:
            say_while_drawing(synthesise("Okay librarian.") + synthesise(QUESTION))
            expect("app: the spoken question is answered", shows("ninety"))
            shows("\0", 10)
            app.send("\x1b")
        opening = synthesise(fake.spoken[0], voice="slt")[: len(silence(3))]
        expect_heard(f"app: the speaker plays {fake.spoken[0][:60]!r}", opening, heard)
        expect("app: no native error is on the screen", not shows("ALSA", 2))
        with overheard() as heard:
            shows("\0", 1)
        expect("app: Esc stops the speech", heard and not any(heard))


def main():
    """Run every check in a private home, away from the user's own sound server."""
    fake = FakeSpeech(QUESTION, lambda text: synthesise(text, SPEECH_RATE, "slt"))
    with private_home() as folder, fake:
        os.environ["PULSE_SERVER"] = f"unix:{folder}/pulse.socket"
        Path(folder, ".asoundrc").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
        try:
            require(fake.account, microphone=True)
        except DocchatError as error:
            print("before the sound server starts:", error)
        with sound_server(folder):
            asyncio.run(check_parts(fake))
            check_app(fake)


if __name__ == "__main__":
    main()
