"""How often quote mode answers, and declines, rightly: python -m benchmarks.quotes SET... [--vectors].

Sets are as for benchmarks.retrieval, with each question's `answers`. To measure declining, every second file
is removed, and then the others are. The baseline is the opening sentences of the best passage.
"""

import shutil
import tempfile
from pathlib import Path

from benchmarks.retrieval import arguments, indexed, questions_of
from docchat.search.language.sentences import sentences


def quotes(index, question):
    """Answer as quote mode does."""
    return [place.quote for place in index.quotes(question, index.search(question).hits)]


def opening(index, question):
    """Answer with the start of the best passage."""
    return [hit.text[start:end] for hit in index.search(question, limit=1).hits for start, end in sentences(hit.text)][
        :3
    ]


def accuracy(index, answer, questions):
    """Word how often the first quote, and any of the three, holds an answer."""
    marks = [
        [any(right in quote for right in each["answers"]) for quote in answer(index, each["question"])]
        for each in questions
    ]
    return (
        f"first quote {sum(any(row[:1]) for row in marks) / len(marks):.1%}, "
        f"one of three {sum(map(any, marks)) / len(marks):.1%}"
    )


def declining(docs, questions, options):
    """Word how often a question is declined when its file is gone, and when it is there."""
    declined = {True: [], False: []}
    names = sorted(file.relative_to(docs).as_posix() for file in docs.rglob("*") if file.is_file())
    for kept in (names[::2], names[1::2]):
        with tempfile.TemporaryDirectory() as half:
            for name in kept:
                Path(half, name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(docs / name, Path(half, name))
            with indexed(half, options.vectors, options.cache) as folder:
                for each in questions:
                    is_there = any(evidence["path"] in kept for evidence in each["evidence"])
                    declined[is_there].append(not quotes(folder.index, each["question"]))
    gone, there = (sum(declined[key]) / max(1, len(declined[key])) for key in (False, True))
    return f"declines {gone:.1%} of questions on removed files and {there:.1%} of the others"


def main():
    """Print each set's figures."""
    options = arguments(__doc__)
    for each in options.sets:
        questions = questions_of(each)
        with indexed(each / "docs", options.vectors, options.cache) as folder:
            print(
                f"{each.name}: {accuracy(folder.index, quotes, questions)} "
                f"(opening sentences: {accuracy(folder.index, opening, questions)})",
                flush=True,
            )
        print(f"{each.name}: {declining(each / 'docs', questions, options)}")


if __name__ == "__main__":
    main()
