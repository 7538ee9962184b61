"""A first answer on PDFs never seen before, by keywords alone: python -m benchmarks.pdf_answer FOLDER [QUESTION].

The folder's PDFs are copied until there are 900 pages. docchat's start and its workers count in its times.
pdftotext reads one file after another on one core, where docchat uses all that there are.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import pypdfium2

from benchmarks.index import report
from tests.terminal import CHAT

PAGES = 900
ROUNDS = 3


def copy_pdfs(source, target):
    """Copy PDFs in turn, each with a last comment of its own so that no two are alike; give the count of pages."""
    pages = 0
    for number, pdf in enumerate(cycle(sorted(Path(source).glob("*.pdf")))):
        Path(target, f"{number} {pdf.name}").write_bytes(pdf.read_bytes() + b"\n%% copy %d\n" % number)
        pages += len(pypdfium2.PdfDocument(pdf))
        if pages >= PAGES:
            return pages
    sys.exit(f"{source} holds no PDF.")


def clock_and_cpu(*commands):
    """Run commands in turn. Give the time that passed, and their CPU time with that of the processes they started."""
    began, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for command in commands:
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL, capture_output=True)
    return time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(source, question="Which risks could harm the business?"):
    """Ask the installed command with an empty cache, and run pdftotext on the same files. Print the best of each."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(DOCCHAT_SEMANTIC="0", DOCCHAT_OCR="0")
        root = tempfile.mkdtemp(dir=scratch)
        pages = copy_pdfs(source, root)
        ours, bare = [], []
        for number in range(ROUNDS):
            os.environ.update({f"XDG_{kind}_HOME": f"{scratch}/{kind}{number}" for kind in ("CONFIG", "DATA", "CACHE")})
            ours.append(clock_and_cpu([CHAT, "-C", root, "--provider", "quote", question]))
            bare.append(clock_and_cpu(*(["pdftotext", "-q", pdf, os.devnull] for pdf in Path(root).iterdir())))
        for measure, our_times, bare_times in zip(("by the clock", "CPU"), zip(*ours), zip(*bare)):
            report(f"a first answer on {pages:,} pages, {measure}", min(our_times), "pdftotext", min(bare_times), 2)


if __name__ == "__main__":
    main(*sys.argv[1:])
