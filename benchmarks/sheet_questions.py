"""Score questions about spreadsheets with no model: python -m benchmarks.sheet_questions [fit|held].

The questions are model-labelled. Each has the SQL of its right answer, or none if it is ambiguous or unanswerable, in
which case declining is right. Odd lines are the half that was fitted on, and even lines the half that was held out.
"""

import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.sheet_samples import write_folder
from docchat.answers.sheets import SheetPlan, plan_question
from docchat.folder import Folder

QUESTIONS = Path(__file__).with_suffix(".jsonl")


def cells(folder, path, sql):
    """Run a query, and give each row as a set of values, with numbers to the cent."""
    rows = folder.tables.ask(path, sql).results[0].rows
    return [{cell if cell is None or isinstance(cell, str) else round(float(cell), 2) for cell in row} for row in rows]


def judge(folder, case, outcome):
    """Name how one question went."""
    if not isinstance(outcome, SheetPlan):
        return "declined" if case["sql"] else "rightly declined"
    if outcome.path != case["path"]:
        return "wrong"
    got, wanted = cells(folder, outcome.path, outcome.sql), cells(folder, case["path"], case["sql"])
    is_right = len(got) == len(wanted) and all(any(row <= other for other in got) for row in wanted)
    return "right" if is_right else "wrong"


def main(half="held"):
    """Print each question that was not answered rightly, and then the counts."""
    cases = [json.loads(line) for line in QUESTIONS.read_text("utf-8").splitlines()]
    tally = Counter()
    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        write_folder(root)
        folder = Folder(root)
        for case in cases[("fit", "held").index(half) :: 2]:
            outcome = plan_question(folder, case["question"])
            verdict = judge(folder, case, outcome)
            tally[verdict] += 1
            if verdict != "right":
                print(f"{verdict}: {case['question']}\n    {outcome}")
        folder.close()
    print(dict(tally))


if __name__ == "__main__":
    main(*sys.argv[1:])
