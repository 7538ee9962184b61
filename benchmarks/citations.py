"""How many true citations into a folder's documents are verified, and how many altered ones.

Run `python -m benchmarks.citations FOLDER`. The baseline looks for the quote as a plain substring, in lower
case and with white space collapsed.
"""

import argparse
import os
import random
import re
import tempfile
import time
from collections import Counter
from dataclasses import replace
from functools import cache

from docchat.citations import check_all, find, write
from docchat.documents import Document
from docchat.documents.markup import visible_text
from docchat.folder import Folder
from docchat.places import Place
from docchat.workspace import select

ROW_SHARE = 0.4
HAN = "\u3040-\u30ff\u4e00-\u9fff"
# A quote starts and ends at white space, or at punctuation in a script that has none.
UNIT = re.compile(r"[^\s，。、；]+[，。、；]?(?:(?<=[^\W\d]-)\s*\n\s*\S+)*")
NEGATION = re.compile(r"\b(?:not|no|never|nicht|keine?) |[不没未]")
LONG_WORD = re.compile(r"(?<![\w-])[a-z]{5,}(?![\w-])")


def swap(pattern, replacement, text, chance):
    """Replace one random match of a pattern; None if there is none."""
    if not (matches := list(re.finditer(pattern, text))):
        return None
    found = chance.choice(matches)
    return text[: found.start()] + replacement(found[0]) + text[found.end() :]


def skip_middle(text, chance):
    """Put an ellipsis for some middle words, none of them a negation, in prose without figures."""
    words = text.split()
    skipped = " ".join(words[3:-3])
    if (
        not skipped
        or re.search(r"[|\d]", text)
        or re.search(r"(?i)\b(no|kein|ni[ce]|ne\b|never|neither|with|ohne|cannot)|n['’]t|[不没未无非别]", skipped)
    ):
        return None
    return " ".join([*words[:3], chance.choice(["...", "…", "[...]"]), *words[-3:]])


TRUE = {
    "exact": lambda text, chance: text,
    "case": lambda text, chance: text.upper(),
    "typography": lambda text, chance: (
        text.replace("'", "’").replace("-", "\u2011").replace(" ", "\u202f").replace("fi", "ﬁ")
    ),
    "emphasis": lambda text, chance: swap(r"(?<= )[a-z]{4,}(?= )", "**{}**".format, text, chance),
    "closing stop": lambda text, chance: text.rstrip(",;，") + ".",
    "ellipsis": skip_middle,
    "written line end": lambda text, chance: swap(r"(?<=[a-z]) (?=[a-z])", lambda space: "\\n", text, chance),
    "bracketed letter": lambda text, chance: re.match("[A-Za-z]{2}", text) and f"[{text[0].swapcase()}]{text[1:]}",
    "narrow thousands": lambda text, chance: swap(r"(?<=\d),(?=\d{3}\b)", lambda comma: "\u202f", text, chance),
    "two quotes": lambda text, chance: swap(r"(?<=[a-z]{3}) (?=[a-z]{3})", lambda space: '", "', text, chance),
}
ALTERED = {
    "word changed": lambda text, chance: swap(LONG_WORD, lambda word: "thirty", text, chance),
    "letter changed": lambda text, chance: swap(
        rf"(?<=[a-z])[a-y](?=[a-z])|[{HAN}]", lambda letter: chr(ord(letter) + 1), text, chance
    ),
    "word dropped": lambda text, chance: swap(r"(?<=\w )\w+ (?=\w)", lambda word: "", text, chance),
    "words swapped": lambda text, chance: swap(
        r"(?<= )(\w+) (?!\1 )\w+(?= )", lambda pair: " ".join(pair.split()[::-1]), text, chance
    ),
    "words joined": lambda text, chance: swap(r"(?<=[a-z]) (?=[a-z])", lambda space: "", text, chance),
    "negation added": lambda text, chance: swap(
        rf"(?<=\w) (?=\w)|(?<=[{HAN}])(?=[{HAN}])", lambda gap: " not " if gap else "不", text, chance
    ),
    "negation dropped": lambda text, chance: swap(
        rf"(?<=\w.)(?:{NEGATION.pattern})(?=.\w)", lambda word: "", text, chance
    ),
    "negation skipped": lambda text, chance: swap(
        rf"(?<=\w.)(?:{NEGATION.pattern})(?=.\w)", lambda word: "… ", text, chance
    ),
    "digit changed": lambda text, chance: swap("[0-9]", lambda old: str((int(old) + 1) % 10), text, chance),
    "point dropped": lambda text, chance: swap(r"(?<=\d)\.(?=\d)", lambda point: "", text, chance),
    "sign added": lambda text, chance: swap(r"(?<=\w )(?=\d)", lambda gap: "-", text, chance),
    "first word cut": lambda text, chance: text[2:] if re.match(r"[A-Za-z]{5}|\d{3}", text) else None,
    "last word cut": lambda text, chance: text[:-1] if re.search(r"(?:[a-z]{4}|\d\d)$", text) else None,
}


# These take a row's filled cells, and those of the row below it.
TRUE_ROWS = {
    "commas between cells": lambda cells, below: ", ".join(cells),
    "sign dropped": lambda cells, below: "$" in "".join(cells) and re.sub(r"\$(?=[ (]?\d)", "", " ".join(cells)),
    "sign added": lambda cells, below: "$" in "".join(below) and is_figure(cells[1]) and f"{cells[0]} ${cells[1]}",
    "label and value": lambda cells, below: f"{cells[0]}: {cells[-1]}",
    "footnote left out": lambda cells, below: (
        (label := re.sub(r"(?<=[a-z]{3})(?: ?\(\d\)|[¹²³⁴-⁹])$", "", cells[0])) != cells[0] and f"{label} {cells[1]}"
    ),
    "ellipsis in a row": lambda cells, below: len(cells) > 2 and is_figure(cells[1]) and f"{cells[0]} … {cells[-1]}",
}
ALTERED_ROWS = {
    "ellipsis to the next row": lambda cells, below: is_figure(below[-1]) and f"{cells[0]} … {below[-1]}",
    "the next row's value": lambda cells, below: is_figure(below[-1]) and f"{cells[0]}: {below[-1]}",
    "another currency": lambda cells, below: "$" in "".join(cells) and ", ".join(cells).replace("$", "€"),
    "cells swapped": lambda cells, below: len(set(cells)) > 2 and ", ".join([cells[0], cells[-1], cells[1]]),
    "cell changed": lambda cells, below: is_figure(cells[1]) and f"{cells[0]}, 9{cells[1]}",
}


def is_figure(cell):
    """Tell whether a cell is a plain number."""
    return bool(re.fullmatch(r"\d[\d,.]*\d", cell))


def rows_of(path, pages):
    """List the rows that have a label and a row below, each as its place, its cells and those below."""
    rows = []
    for page, text in pages:
        written = text.split("\n")
        lines = [[cell.strip() for cell in line.split("|") if cell.strip()] for line in written]
        for line, (cells, below) in enumerate(zip(lines, lines[1:]), 1):
            if len(cells) > 1 and len(below) > 1 and re.match(r"(?:\| )?[A-Za-z]{3}", written[line - 1]):
                rows.append((Place(path, page, line, line), cells, below))
    return rows


def respell_row(rows, group, chance):
    """Quote a row truly or falsely: give its place, the way and the words, which are false if the way does not fit."""
    place, cells, below = chance.choice(rows)
    name, change = chance.choice(list((TRUE_ROWS if group == "true" else ALTERED_ROWS).items()))
    words = change(cells, below)
    if group == "altered" and words:
        # By chance, some row with this label may have that value.
        value = re.split("[:…,] ", words)[-1]
        alike = [others for _, others, _ in rows if cells[0].lower() in " ".join(others).lower()]
        if name == "cells swapped":
            alike = [others[2:] for others in alike]
        if any(value in " ".join(others) for others in alike):
            words = None
    return place, name, words


def pages_of(document):
    """List a document's pages that have text, each with its number; HTML is taken as a reader sees it."""
    pages = {}
    for block in document.blocks():
        pages.setdefault(block.page, []).append(block.text)
    read = visible_text if document.kind == "html" else str
    return [(page, text) for page, texts in pages.items() if (text := read("\n".join(texts))).strip()]


@cache
def units_of(text):
    """List the pieces that quotes are made of."""
    return list(UNIT.finditer(text))


@cache
def collapsed(text):
    """Give a text in lower case, with single spaces."""
    return " ".join(text.lower().split())


def pick(path, pages, chance):
    """Choose a run of a document's words, at its true place."""
    page, text = chance.choice(pages)
    if not (units := units_of(text)):
        return None
    first = chance.randrange(len(units))
    last = min(first + chance.randint(1 if re.match(f"[{HAN}]", units[first][0]) else 4, 20), len(units)) - 1
    words = text[units[first].start() : units[last].end()]
    line = text.count("\n", 0, units[first].start()) + 1
    if len(re.findall(r"\w", words)) < 8 or len(words) > 600:
        return None
    return Place(path, page, line, line + words.count("\n"), " ".join(words.split()))


def stands_in(words, pages):
    """Tell whether an alteration by chance gave other words of the same document, which makes it true."""
    edge = "" if re.search(f"[{HAN}]", words) else r"\b"
    spelled = re.sub(r"^\W+|\W+$", "", collapsed(words))
    return any(
        spelled in collapsed(text) and re.search(edge + re.escape(spelled) + edge, collapsed(text)) for _, text in pages
    )


def measure(folder, count, seed):
    """Check `count` true and as many altered citations; give the tallies, the misses and the seconds."""
    chance = random.Random(seed)
    read = folder.library.read_all(select(folder.workspace).files)
    documents = [
        (entry.path, pages)
        for entry, document in read
        if isinstance(document, Document) and (pages := pages_of(document))
    ]
    rows = {path: rows_of(path, pages) for path, pages in documents}
    tally, misses, seconds = Counter(), [], []
    for group, changes in (("true", TRUE), ("altered", ALTERED)):
        for _ in range(count * 50 * bool(documents)):
            (path, pages), name = chance.choice(documents), chance.choice(list(changes))
            if tally[group] == count:
                break
            if is_row := bool(rows[path]) and chance.random() < ROW_SHARE:
                place, name, words = respell_row(rows[path], group, chance)
            else:
                place = pick(path, pages, chance)
                words = place and changes[name](place.quote, chance)
            if not words:
                continue
            if group == "altered" and stands_in(words, pages):
                tally["by chance true"] += 1
                continue
            claimed = chance.choice([place, Place(path), replace(place, line=9999, end_line=9999)])
            text = write(replace(claimed, quote=words))
            start = time.perf_counter()
            verified = [each.status for each in check_all(folder.library, text)] == ["verified"]
            seconds.append(time.perf_counter() - start)
            tally.update(
                {
                    group: 1,
                    (group, "rows"): is_row,
                    (group, "docchat"): verified,
                    (group, "baseline"): any(collapsed(words) in collapsed(page) for _, page in pages),
                }
            )
            if verified != (group == "true"):
                misses.append(f"{name}: {text}")
    return len(documents), tally, misses, sorted(seconds)


def time_finding():
    """Time `find` on a long answer, in milliseconds, best of five."""
    answer = 'The rent (due monthly) is `x[1]` high [lease.pdf p.3 "ninety days of notice"].\n' * 250
    timings = []
    for _ in range(5):
        start = time.process_time()
        find(answer)
        timings.append(time.process_time() - start)
    return min(timings) * 1000


def main():
    """Print both rates beside the baseline's, and each miss."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--count", type=int, default=1000, help="true citations, and as many altered ones")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CACHE_HOME=scratch, DOCCHAT_OCR="0")
        folder = Folder(options.folder)
        files, tally, misses, seconds = measure(folder, options.count, options.seed)
        folder.close()
    if not seconds:
        parser.error("the folder has no text to quote")
    print(f"{files:,} documents; {tally['by chance true']} alterations left out for being in the file too")
    for group in ("true", "altered"):
        print(
            f"{group}: {tally[group, 'docchat']:,} of {tally[group]:,} verified "
            f"(plain substring: {tally[group, 'baseline']:,}); {tally[group, 'rows']} were table rows"
        )
    print(
        f"one check: median {seconds[len(seconds) // 2] * 1000:.1f} ms; "
        f"finding 250 citations in 20 KB: {time_finding():.1f} ms"
    )
    for miss in misses:
        print("missed,", ascii(miss) if not miss.isprintable() else miss)


if __name__ == "__main__":
    main()
