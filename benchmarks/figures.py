"""How many altered figures in an answer are flagged, and how many true ones: python -m benchmarks.figures FOLDER...

Each answer restates one figure of a sentence or row as a model would, and cites a few words of it. The figures are
found by this file's own patterns, not by docchat's. Each folder's documents go in turn to a half for tuning and a half
for reporting. The baseline looks for the figure's digits in the cited lines.
"""

import argparse
import calendar
import random
import re
import time
from collections import Counter
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from docchat.citations import check_all, write
from docchat.citations.computed import Background
from docchat.documents import Document
from docchat.figures import unbacked
from docchat.folder import Folder
from docchat.places import Place
from docchat.utils.job import Job
from docchat.workspace import select

MONTHS = list(calendar.month_name)[1:]
SCALES = ["thousand", "million", "billion"]
WORDS = dict(
    zip(
        (2, 3, 5, 6, 10, 12, 15, 20, 30, 60, 90),
        "two three five six ten twelve fifteen twenty thirty sixty ninety".split(),
    )
)
DIGITS = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?"
KINDS = {
    "date": rf"(?P<month>{'|'.join(MONTHS)}) (?P<day>\d\d?), (?P<year>\d{{4}})",
    "amount": rf"(?P<sign>[$€£])(?P<digits>{DIGITS})(?![\d,.]*\w)(?: (?P<scale>million|billion)|(?= [a-z]{{2,3}} ))",
    "percentage": rf"(?<![\d.,])(?P<digits>{DIGITS})%",
    "duration": rf"(?<![\w-])(?P<digits>{'|'.join(WORDS.values())}|\d+)(?: \(\d+\))? (?P<unit>days|months|years)",
    "cell": r"(?<=\| )(?P<sign>[$€£])? ?\(?(?P<digits>\d{1,3}(?:,\d{3})+|\d+\.\d+)\)?(?= \||$)",
}
FRAMES = [
    "It is {} {}.",
    "The figure given is **{}**. {}",
    "1. Section 4.2 on page 12 puts it at {} {}\n2. Nothing else is said.",
    "| Item | Value | Source |\n|---|---|---|\n| Result | {} | {} |",
    "The document gives {}.\n\nSource: {}",
]


class Sample(NamedTuple):
    """A figure of some kind in a line, with the scale that its table states just above it."""

    kind: str
    found: re.Match
    place: Place
    scale: str


def samples(document):
    """Yield a document's figures."""
    for block in document.blocks():
        scale = ""
        for number, line in enumerate(block.text.split("\n"), block.first_line):
            if stated := re.search(r"(?i)\bin (thousand|million)s", line):
                scale = stated[1].lower()
            elif line.strip() and "|" not in line and len(line) > 100:
                scale = ""
            for kind, pattern in KINDS.items():
                if (kind == "cell") == ("|" in line):
                    place = Place(document.path, block.page, number, number)
                    yield from (Sample(kind, found, place, scale) for found in re.finditer(pattern, line))


def quote_for(sample, chance):
    """Choose a row, or a few words that hold the figure or, in a third of cases, only lead up to it."""
    line, (start, end) = sample.found.string, sample.found.span()
    if sample.kind == "cell":
        label = line.strip("| ").partition(" |")[0]
        return chance.choice([line, f"{label}: {sample.found[0]}", f"{label} … {sample.found[0]}"]).replace("|", " ")
    lead = re.search(r"(?<!\S)(?:[A-Za-z]+ ){3,5}$", line[:start])
    if lead and chance.random() < 1 / 3:
        return lead[0].strip()
    return line[lead.start() if lead else line.rfind(" ", 0, start) + 1 : end]


def rounded(value, places):
    """Round as people do."""
    return value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def restate(sample, chance):
    """Spell a figure truly, in one of a model's ways."""
    parts = sample.found.groupdict()
    if sample.kind == "date":
        month, day, year = parts["month"], int(parts["day"]), parts["year"]
        number = MONTHS.index(month) + 1
        forms = [f"{day} {month} {year}", f"{year}-{number:02}-{day:02}", f"{month[:3]} {day}, {year}"]
        return chance.choice([*forms, f"{month} {year}", f"{number}/{day}/{year}", sample.found[0]])
    if sample.kind == "duration":
        value = {word: value for value, word in WORDS.items()}.get(parts["digits"]) or int(parts["digits"])
        unit = parts["unit"]
        return chance.choice(
            [f"{value} {unit}", f"{WORDS.get(value, value)} {unit}", f"a {value}\u2011{unit[:-1]} term"]
        )
    digits, sign = parts["digits"], parts.get("sign") or ""
    value = Decimal(digits.replace(",", ""))
    if sample.kind == "percentage":
        coarse = [f"about {rounded(value, 0)}%"] if value >= 10 else []
        return chance.choice([f"{digits}%", f"{digits}\u202f%", f"{digits} percent", *coarse])
    scale = parts.get("scale") or (sample.scale if sample.kind == "cell" and "," in digits else "")
    forms = [f"{sign}{digits} {scale}".strip(), f"{sign}{value} {scale}".strip()]
    if scale:
        forms.append(f"{sign}{value * 1000 ** (1 + SCALES.index(scale)):,.0f}")
    if value >= 1000 and scale != "billion":
        larger = SCALES[SCALES.index(scale) + 1] if scale else "thousand"
        short = {"thousand": "K", "million": "M", "billion": "bn"}[larger]
        forms += [f"{sign}{rounded(value / 1000, 1):,} {larger}", f"roughly {sign}{rounded(value / 1000, 2):,}{short}"]
    return chance.choice(forms)


def alter(figure, chance):
    """Make a true figure false: give the way and the result, or None if the way chosen does not fit it."""
    ways = {
        "digit": (r"[1-9]", lambda old: str((int(old) + chance.randint(0, 7)) % 9 + 1)),
        "swap": (r"([1-9])(?!\1)[1-9]", lambda pair: pair[::-1]),
        "point": (r"\d\.\d", lambda old: old.replace(".", "")),
        "scale": ("million|billion", {"million": "billion", "billion": "million"}.get),
        "unit": ("days|months|years", {"days": "months", "months": "years", "years": "months"}.get),
        "currency": ("[$€£]", {"$": "€", "€": "£", "£": "$"}.get),
        "month": ("|".join(MONTHS), lambda old: MONTHS[MONTHS.index(old) - chance.randint(1, 11)]),
        "word": ("|".join(WORDS.values()), lambda old: chance.choice([word for word in WORDS.values() if word != old])),
    }
    way = chance.choice(list(ways))
    pattern, change = ways[way]
    if not (matches := list(re.finditer(pattern, figure))):
        return None
    found = chance.choice(matches)
    return way, figure[: found.start()] + change(found[0]) + figure[found.end() :]


def measure(pools, count, chance):
    """Check `count` answers, true and altered in turn; give the tallies and the misses."""
    tally, misses = Counter(), []
    while tally["true"] + tally["altered"] < count:
        library, documents = chance.choice(pools)
        kinds = chance.choice(documents)
        sample = chance.choice(kinds[chance.choice(list(kinds))])
        group, way, figure = "true", "restated", restate(sample, chance)
        if tally["altered"] < tally["true"]:
            while not (altered := alter(figure, chance)) and re.search("[1-9]|days|months|years", figure):
                pass
            if not altered:
                continue
            group, (way, figure) = "altered", altered
        place = sample.place
        cited = Place(place.path, place.page, place.line, place.line, quote_for(sample, chance))
        answer = chance.choice(FRAMES).format(figure, write(cited))
        started = time.process_time()
        citations = check_all(library, answer)
        is_flagged = bool(unbacked(library, answer, citations, Background(), Job()))
        tally["seconds"] += time.process_time() - started
        has_failed = any(citation.status == "failed" for citation in citations)
        if has_failed:
            misses.append(f"quote failed: {answer!r} <- {sample.found.string[:150]!r}")
        if has_failed and group == "altered":  # It would be flagged for the wrong reason.
            continue
        lacks_digits = not all(digits in sample.found.string for digits in re.findall(DIGITS, figure))
        tally.update({group: 1, (group, "docchat"): is_flagged, (group, "baseline"): lacks_digits})
        if is_flagged != (group == "altered") and not has_failed:
            around = sample.found.string[max(sample.found.start() - 70, 0) : sample.found.end() + 70]
            misses.append(f"{way}: {figure!r} for {sample.found[0]!r} at {place}: {around!r}")
    return tally, misses


def main():
    """Print one half's rates beside the baseline's, and each miss."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--half", choices=["tuning", "reporting"], default="reporting")
    parser.add_argument("--count", type=int, default=500, help="answers in the half")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    folders, pools = [Folder(path) for path in options.folders], []
    for folder in folders:
        files = sorted(select(folder.workspace).files)[options.half == "reporting" :: 2]
        documents = []
        for _, document in folder.library.read_all(files):
            kinds = {}
            for sample in samples(document) if isinstance(document, Document) else ():
                kinds.setdefault(sample.kind, []).append(sample)
            if kinds:
                documents.append((document.path, kinds))
        if documents:
            pools.append((folder.library, [kinds for _, kinds in sorted(documents)]))
    if not pools:
        parser.error("the folders have no figures")
    tally, misses = measure(pools, options.count, random.Random(options.seed))
    for folder in folders:
        folder.close()
    for group in ("true", "altered"):
        flagged, baseline = tally[group, "docchat"], tally[group, "baseline"]
        print(f"{group}: {flagged} of {tally[group]} flagged (digits looked for in the line: {baseline})")
    print(f"one answer: {1000 * tally['seconds'] / options.count:.0f} ms of CPU")
    print(*misses, sep="\n")


if __name__ == "__main__":
    main()
