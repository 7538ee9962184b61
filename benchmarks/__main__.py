"""`make bench`: every speed benchmark that needs no outside data, each beside its baseline."""

import shutil
import subprocess
import sys

if __name__ == "__main__":
    for name in ("app", "grep", "index", "table"):
        if name == "grep" and not shutil.which("rg"):
            print("/grep was not measured: its baseline, ripgrep, is not installed.", flush=True)
        else:
            subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
