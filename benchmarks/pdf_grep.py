"""The first and a repeated /grep over PDFs, beside `pdftotext | grep` on the same files.

Run as `python -m benchmarks.pdf_grep FOLDER`. The first /grep pays for starting its workers.
"""

import os
import subprocess
import sys
import tempfile

from benchmarks.grep import fresh_grep, seconds

ROUNDS = 7
PIPELINE = 'for file in *.pdf; do pdftotext -q "$file" - | grep "$1"; done'


def main(folder, pattern="Rand"):
    """Time all three in turn, without OCR, and print the best of each."""
    os.chdir(folder)
    command = ["sh", "-c", PIPELINE, "sh", pattern]
    rounds = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as cache:
            os.environ.update(XDG_CACHE_HOME=cache, DOCCHAT_OCR="0")
            rounds.append(
                (
                    seconds(subprocess.run, command, capture_output=True),
                    seconds(fresh_grep, pattern, "*.pdf"),
                    seconds(fresh_grep, pattern, "*.pdf"),
                )
            )
    baseline, first, repeat = map(min, zip(*rounds))
    print(f"pdftotext | grep: {baseline:.3f} s")
    print(f"first /grep: {first:.3f} s, {first / baseline:.2f}x as long (target 1x)")
    print(f"repeat /grep: {repeat:.4f} s, {baseline / repeat:.0f}x faster (target 10x)")


if __name__ == "__main__":
    main(*sys.argv[1:])
