"""Time queries on a CSV of a million rows, beside a bare csv.reader pass: python -m benchmarks.table [ROWS].

Each query runs in a new process. Start-up is the same query on a file of ten rows, and is given apart.
"""

import csv
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

RUNS = 3
SWAP_MARKS = str.maketrans(",.", ".,")
QUERY = """
import resource, sys, time
from docchat.tools.context import current
from docchat.tools.table import table
start = time.perf_counter()
result = table(sys.argv[1], "select count(*), (sum(amount) * 100)::bigint, min(date) from t")
seconds = time.perf_counter() - start
current().folder.close()
peak = sum(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
print(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), *result.data["rows"][0][:2])
"""


def write_sales(file, rows, is_untidy):
    """Write a table of sales, plainly or as a German spreadsheet would, and return their sum in cents."""
    choose, total = random.Random(1).randrange, 0
    days = [date(2023, 1, 1) + timedelta(number) for number in range(900)]
    days = [f"{day:%d.%m.%Y}" if is_untidy else str(day) for day in days]
    with open(file, "w", encoding="cp1252" if is_untidy else "utf-8", newline="") as opened:
        writer = csv.writer(opened, delimiter=";" if is_untidy else ",")
        writer.writerows([["Umsätze"], []] if is_untidy else [])
        writer.writerow(["id", "date", "region", "product", "quantity", "amount"])
        for number in range(rows):
            total += (cents := choose(1, 500_000))
            amount = f"{cents / 100:,.2f} €".translate(SWAP_MARKS) if is_untidy else f"{cents / 100:.2f}"
            writer.writerow(
                [
                    f"{number:07}" if is_untidy else number,
                    days[choose(900)],
                    ("North", "South", "East", "West")[choose(4)],
                    f"Product {choose(500)}",
                    choose(1, 50),
                    amount,
                ]
            )
        writer.writerows([["Total", "", "", "", "", total // 100]] if is_untidy else [])
    return total


def bare_pass(file, is_untidy):
    """Time csv.reader over a file."""
    start = time.perf_counter()
    with open(file, encoding="cp1252" if is_untidy else "utf-8", newline="") as opened:
        for _ in csv.reader(opened, delimiter=";" if is_untidy else ","):
            pass
    return time.perf_counter() - start


def query(file, cache, expected):
    """Query a file in a new process, check the answer, and return the seconds and peak megabytes."""
    done = subprocess.run(
        [sys.executable, "-c", QUERY, file.name],
        cwd=file.parent,
        check=True,
        text=True,
        stdout=subprocess.PIPE,
        env={**os.environ, "XDG_CACHE_HOME": str(cache)},
    )
    seconds, peak, rows, cents = done.stdout.split()
    if (int(rows), int(cents)) != expected:
        raise SystemExit(f"wrong answer: {rows} rows and {cents} cents, not {expected}")
    return float(seconds), float(peak)


def measure(folder, rows, is_untidy):
    """Print the best of a few runs, taken in turns so that other work slows them alike."""
    large, small, cache = folder / "large.csv", folder / "small.csv", folder / "cache"
    answers = {large: (rows, write_sales(large, rows, is_untidy)), small: (10, write_sales(small, 10, is_untidy))}
    bare, runs = [], []
    for _ in range(RUNS):
        shutil.rmtree(cache, ignore_errors=True)
        bare.append(bare_pass(large, is_untidy))
        runs.append([query(file, cache, answers[file]) for file in (large, small, large, small)])
    first, first_start, repeat, repeat_start = (min(seconds for seconds, _ in each) for each in zip(*runs))
    print(
        f"{'untidy' if is_untidy else 'clean'}: {rows:,} rows, {large.stat().st_size / 1e6:.0f} MB; "
        f"csv.reader {min(bare):.2f} s; peak memory {max(run[0][1] for run in runs):.0f} MB (target 500)"
    )
    for name, seconds, start, target in (("first", first, first_start, 3), ("repeat", repeat, repeat_start, 0.5)):
        print(
            f"  {name}: {seconds - start:.2f} s = {(seconds - start) / min(bare):.2f}x (target {target}x); "
            f"with start-up {seconds:.2f} s = {seconds / min(bare):.2f}x"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for untidy in (False, True):
            measure(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1_000_000, untidy)
