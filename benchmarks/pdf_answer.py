"""A first answer on PDFs never seen before, by keywords alone: python -m benchmarks.pdf_answer FOLDER [QUESTION].

The folder's PDFs are copied until there are 900 pages. Times are CPU time, docchat's start and workers included.
"""

import os
import resource
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import pypdfium2

from benchmarks.index import report
from tests.terminal import CHAT

PAGES = 900


def copy_pdfs(source, target):
    """Copy PDFs in turn, each with a last comment of its own so that no two are alike; give the count of pages."""
    pages = 0
    for number, pdf in enumerate(cycle(sorted(Path(source).glob("*.pdf")))):
        Path(target, f"{number} {pdf.name}").write_bytes(pdf.read_bytes() + b"\n%% copy %d\n" % number)
        pages += len(pypdfium2.PdfDocument(pdf))
        if pages >= PAGES:
            return pages
    sys.exit(f"{source} holds no PDF.")


def cpu_seconds(*command):
    """Run a command, and give the CPU time of it and of the processes that it waited for."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(source, question="Which risks could harm the business?"):
    """Ask the installed command, with an empty cache, and run pdftotext on the same files."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update({f"XDG_{kind}_HOME": f"{scratch}/{kind}" for kind in ("CONFIG", "DATA", "CACHE")})
        os.environ.update(DOCCHAT_SEMANTIC="0", DOCCHAT_OCR="0")
        root = tempfile.mkdtemp(dir=scratch)
        pages = copy_pdfs(source, root)
        ours = cpu_seconds(CHAT, "-C", root, "--provider", "quote", question)
        bare = sum(cpu_seconds("pdftotext", "-q", pdf, "-") for pdf in Path(root).iterdir())
        report(f"a first answer on {pages:,} pages", ours, "pdftotext", bare, 2)


if __name__ == "__main__":
    main(*sys.argv[1:])
