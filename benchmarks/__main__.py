"""`make bench`: every speed benchmark beside its baseline. `make bench PDFS=FOLDER` adds the one on real PDFs."""

import shutil
import subprocess
import sys

BASELINES = {"grep": "rg", "pdf_answer": "pdftotext"}


def run(name, *arguments):
    """Run one benchmark, if the program that it is compared with is installed."""
    if name in BASELINES and not shutil.which(BASELINES[name]):
        print(f"benchmarks.{name} was left out: its baseline, {BASELINES[name]}, is not installed.", flush=True)
    else:
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)


if __name__ == "__main__":
    for name in ("app", "grep", "index", "vectors", "table"):
        run(name)
    run("warm_answer", *sys.argv[1:2])
    for folder in sys.argv[1:]:
        run("pdf_answer", folder)
