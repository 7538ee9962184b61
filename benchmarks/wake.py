"""The wake phrase's hit rate and false wakes, with synthetic voices.

    checks/install_audio.sh && pip install piper-tts huggingface_hub && python -m benchmarks.wake

The detector was tuned on `--tuning`, which shares no voice and no sentence with the default run.
"""

import argparse
import hashlib
import itertools
import json
import random
import re
import subprocess
import tempfile
import time
import wave
from array import array
from functools import cache
from pathlib import Path
from pydoc_data.topics import topics

from docchat.utils.dirs import home, make_private
from docchat.utils.extras import turn_off_telemetry
from docchat.voice.sound import BLOCK_BYTES, RATE, Sound
from docchat.voice.wake import DEFAULT_WAKE_PHRASE, WAKE, Detector

PIPER = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "john": "en/en_US/john/medium/en_US-john-medium",
    "cori": "en/en_GB/cori/high/en_GB-cori-high",
}
REPORT = {
    "voices": ("ljspeech", "john", "cori"),
    "readers": ("ljspeech", "john"),
    "endings": (".", ". When does the lease end?", ", list the open invoices.", " what did we agree?"),
    "near misses": (
        "Okay, the library closes at ten.",
        "She trained as a librarian.",
        "Okay, I am a vegetarian.",
        "Okay, let Brian in.",
        "They like Bavarian beer.",
        "Okay, bye for now.",
        "Today the Liberian ship arrives.",
        "Okay, I'll be there at nine.",
    ),
    "prose": ("execmodel", "naming", "objects", "exceptions", "types", "specialnames", "formatstrings"),
}
TUNING = {
    "voices": ("slt", "rms", "awb", "kal16"),
    "readers": ("slt", "rms", "awb", "kal16"),
    "endings": (".", ", how much is the rent?", " who signed it?"),
    "near misses": (
        "Okay, let me check the library.",
        "Ask the librarian.",
        "Okay, like a barbarian.",
        "Okay, I'll carry on.",
    ),
    "prose": ("import", "assignment", "calls", "compound"),
}
STRETCHES = (0.85, 1.0, 1.2)
NOISE = {"quiet": 20, "noisy": 300}  # Of 32,768; speech peaks near 11,600.


@cache
def piper(voice):
    """Load a Piper voice, downloading it the first time."""
    turn_off_telemetry()
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from piper import PiperConfig, PiperVoice

    model, config = (
        hf_hub_download("rhasspy/piper-voices", PIPER[voice] + suffix) for suffix in (".onnx", ".onnx.json")
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return PiperVoice(
        onnxruntime.InferenceSession(model, options), PiperConfig.from_dict(json.loads(Path(config).read_bytes()))
    )


def synthesise(voice, text, stretch=1.0):
    """Speak text at the microphone's rate. Piper never says it the same way twice, so clips are kept."""
    name = hashlib.sha256(repr((voice, text, stretch)).encode()).hexdigest()
    kept = make_private(home("cache") / "wake-benchmark") / f"{name}.raw"
    if not kept.exists():
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/speech.wav"
            if voice in PIPER:
                from piper import SynthesisConfig

                with wave.open(path, "wb") as file:
                    piper(voice).synthesize_wav(text, file, SynthesisConfig(length_scale=stretch))
            else:
                subprocess.run(
                    ["flite", "-voice", voice, "--setf", f"duration_stretch={stretch}", "-t", text, "-o", path],
                    check=True,
                )
            kept.write_bytes(
                subprocess.check_output(
                    ["sox", "-V0", path, "-t", "s16", "-c", "1", "-r", str(RATE), "-", "norm", "-9"]
                )
            )
    return kept.read_bytes()


@cache
def hiss(size):
    """Make three seconds of seeded white noise."""
    dice = random.Random(size)
    return [round(dice.gauss(0, size)) for _ in range(3 * RATE)]


def wakes(detector, speech, noise):
    """Count the wakes in speech, with half a second on each side and noise over all."""
    padded = array("h", bytes(RATE) + speech + bytes(RATE))
    heard = array("h", map(int.__add__, padded, itertools.cycle(hiss(noise)))).tobytes()
    return sum(
        detector.hear(heard[at : at + BLOCK_BYTES]) == WAKE for at in range(0, len(heard) - BLOCK_BYTES, BLOCK_BYTES)
    )


def report_hits(phrase, material):
    """Print each voice's hits; every try meets a new detector, which has not adapted to the voice."""
    spoken = phrase.replace("docchat", "doc chat")
    for room, noise in NOISE.items():
        hits = {
            voice: [
                wakes(Detector(phrase), synthesise(voice, spoken + ending, stretch), noise) > 0
                for ending in material["endings"]
                for stretch in STRETCHES
            ]
            for voice in material["voices"]
        }
        tries = sum(hits.values(), [])
        each = ", ".join(f"{voice} {sum(found)}/{len(found)}" for voice, found in hits.items())
        print(f"hits, {room} room: {sum(tries) / len(tries):.0%} (aim 90%): {each}", flush=True)


def report_false_wakes(phrase, material, minutes):
    """Print the wakes in prose from Python's manual, and in sentences written to sound like the phrase."""
    text = " ".join(" ".join(topics[name] for name in material["prose"]).split())
    sentences = re.findall(r"(?<=\. )[A-Z][A-Za-z ,]{30,200}\.", text)
    detector, seconds, false, spent = Detector(phrase), 0, 0, 0
    for voice, sentence in zip(itertools.cycle(material["readers"]), sentences):
        if seconds >= 60 * minutes:
            break
        speech, start = synthesise(voice, sentence), time.thread_time()
        false += wakes(detector, speech, NOISE["quiet"])
        seconds, spent = seconds + Sound(speech).seconds, spent + time.thread_time() - start
    print(
        f"false wakes: {false} in {seconds / 60:.1f} min of other speech (aim 0), at {spent / seconds:.0%} of a core",
        flush=True,
    )
    tries = list(itertools.product(material["voices"], material["near misses"]))
    fooled = [f"{voice}: {line}" for voice, line in tries if wakes(detector, synthesise(voice, line), NOISE["quiet"])]
    print(f"false wakes on near misses: {len(fooled)} of {len(tries)}", *fooled, sep="\n  ")


def main():
    """Measure one phrase."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phrase", default=DEFAULT_WAKE_PHRASE)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    material = TUNING if options.tuning else REPORT
    report_hits(options.phrase, material)
    report_false_wakes(options.phrase, material, options.minutes)


if __name__ == "__main__":
    main()
