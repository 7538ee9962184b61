"""How often quote mode is right, and knows it: python -m benchmarks.answers DATA [SET...] [--half fitted|held-out].

DATA holds qa/SET/{docs/,questions.jsonl}, and desks/NAME/ with desks/NAME.jsonl. The set "desks" is those questions;
"typed" is the model-labelled ones in benchmarks/questions, on the same folders and on two installed packages.
Of each qa set, every second question is held out. "typed" has a folder for each half. All of "desks" was fitted on.
"""

import argparse
import json
import os
import re
import statistics
import tempfile
import time
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from docchat import Chat
from docchat.events import Asked, TurnEnded
from docchat.utils.job import Job
from tests.talking import events

SETS = ("desks", "typed", "searches", "support", "manual", "figures", "xquad-en", "xquad-de", "xquad-zh")
TYPED = Path(__file__).with_name("questions")
SHARED_CHARACTERS = 40


def load(file):
    """Read questions, and give each its half and the questions that it follows."""
    questions, threads, before = [], 0, []
    for line in file.read_text("utf-8").splitlines():
        question = json.loads(line)
        if not question.get("follows"):
            threads, before = threads + 1, question.get("before", [])
        questions.append(question | {"before": before, "half": "fitted" if threads % 2 else "held-out"})
        before = [*before, question["question"]]
    return questions


def folders_of(data, name):
    """Yield each folder of a set with its questions."""
    if name not in ("desks", "typed"):
        yield data / "qa" / name / "docs", load(data / "qa" / name / "questions.jsonl")
        return
    for file in sorted(TYPED.glob("*/*.jsonl") if name == "typed" else (data / "desks").glob("*.jsonl")):
        folder = data / "desks" / file.stem
        if not folder.exists():
            folder = Path(find_spec(file.stem).origin).parent
        half = file.parent.name if name == "typed" else "fitted"
        yield folder, [question | {"half": half} for question in load(file)]


def has_answer(question):
    """Tell whether the folder answers a question."""
    return bool(question.get("pattern") or question.get("evidence"))


def is_right(question, place):
    """Judge a first quote by its question's pattern, answers or evidence."""
    quote = " ".join((place.quote or "").split())
    if "pattern" in question:
        is_in_file = question.get("file", place.path) == place.path
        return bool(question["pattern"] and is_in_file and re.search(question["pattern"], quote))
    if "answers" in question:
        return any(answer in quote for answer in question["answers"])
    return any(each["path"] == place.path and meets(each, place.line, quote) for each in question["evidence"])


def meets(evidence, line, quote):
    """Tell whether a quote starts within an evidence entry's lines, or shares a run of characters with its text."""
    if "lines" in evidence:
        return evidence["lines"][0] <= line <= evidence["lines"][1]
    shorter, longer = sorted([" ".join(evidence.get("text", "").split()), quote], key=len)
    size = min(SHARED_CHARACTERS, len(shorter))
    return any(shorter[at : at + size] in longer for at in range(len(shorter) - size + 1))


def ask_all(folder, questions, options):
    """Yield each question with whether its first quote is right, its match and its seconds."""
    with closing(Chat(root=folder, provider="quote")) as chat:
        chat.session.folder.index.update(Job(), vectors=not options.words_alone)
        for question in questions:
            chat.session.switch(None)
            # Quote mode uses only the words of earlier questions, so they need not be answered.
            for earlier in question["before"]:
                chat.session.transcript.extend([Asked(earlier), TurnEnded()])
            started = time.perf_counter()
            ended = events(chat, question["question"])[-1]
            first = ended.citations[0] if ended.citations else None
            right = bool(first and first.status == "verified" and is_right(question, first.place))
            if options.verbose and right != has_answer(question) or ended.error:
                print(f"  {ended.match} {question['question']!r}: {ended.error or ended.text[:300]!r}")
            yield question, right, ended.match, time.perf_counter() - started


def share(marks):
    """Word how many of some marks are true."""
    marks = list(marks)
    return f"{sum(marks)}/{len(marks)} ({sum(marks) / len(marks):.0%})" if marks else "-"


def report(name, results):
    """Print a set's figures."""
    answerable = [(right, match) for question, right, match, _ in results if has_answer(question)]
    declined = [match != "sure" for question, _, match, _ in results if not has_answer(question)]
    print(
        f"{name}: first quote right {share(right for right, _ in answerable)}; "
        f"sure answers right {share(right for _, right, match, _ in results if match == 'sure')}; "
        f"answerable sure {share(match == 'sure' for _, match in answerable)}; "
        f"unanswerable not sure {share(declined)}; "
        f"median {statistics.median(seconds for *_, seconds in results):.2f} s",
        flush=True,
    )


def main():
    """Ask each set's questions."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--half", choices=("fitted", "held-out"))
    parser.add_argument("--words-alone", action="store_true", help="do without the semantic extra")
    parser.add_argument("--cache", help="keep the index and the models here between runs")
    parser.add_argument("--verbose", action="store_true", help="print each wrong answer")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CACHE_HOME=os.path.abspath(options.cache or scratch), XDG_DATA_HOME=scratch)
        os.environ["DOCCHAT_SEMANTIC"] = str(int(not options.words_alone))
        for name in options.sets:
            results = []
            for folder, questions in folders_of(options.data, name):
                asked = [each for each in questions if options.half in (None, each["half"])]
                results += ask_all(folder, asked, options) if asked else []
            if results:
                report(name, results)


if __name__ == "__main__":
    main()
