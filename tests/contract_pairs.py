"""Pairs of contracts with known edits, each side wrapped, numbered, paginated and saved in its own way."""

import random
import re
import textwrap
from typing import NamedTuple

from docchat.compare.furniture import SourceLine
from docchat.compare.words import read_wording
from docchat.utils.job import Job
from tests import samples

FORMATS = ("txt", "md", "docx", "pdf")
KINDS = ("number", "not", "word", "sentence", "added", "removed", "moved")
PAGE_LINES = 44
PARTIES = "The Supplier", "The Customer", "Each party", "The Licensee", "The Customer's agent", "The Guarantor"
VERBS = "deliver inspect insure maintain return approve replace document review safeguard reimburse audit".split()
THINGS = (
    'the Equipment,all confidential information,the "Deliverables",any third-party materials,the monthly statements,'
    "the non-exclusive licence,its subcontractors' records,the Premises,the acceptance certificate,each purchase order"
).split(",")
TERMS = (
    "within {n} days of written notice|for a fee of ${n},500.00|at {n}.5% above the base rate|no later than {n} March|"
    "for thirty (30) days and {n} hours|under: (a) the first {n} orders; and (b) any renewal|up to {n}.2 Million Euros"
).split("|")
TAILS = (
    "at its own expense|unless otherwise agreed in writing|in accordance with applicable regulations|without set-off|"
    "notwithstanding termination of this Agreement|and shall keep reasonable documentation|as the Schedule describes"
).split("|")
TITLES = "Payment Delivery Warranties Insurance Confidentiality Termination Notices Audit Liability Assignment".split()


class KnownEdit(NamedTuple):
    """The kind of change that should be reported, and the clause before and after."""

    change: str
    before: str
    after: str


def words_in(*texts):
    """Split lines of plain text into words, for the examples in docchat/compare."""
    lines = [SourceLine(None, number, text) for number, text in enumerate(texts, 1)]
    return read_wording("a.txt", lines, False, True, Job())


def sentence(rng):
    """Make one sentence. There are few enough parts that many sentences are much alike."""
    term = rng.choice(TERMS).format(n=rng.randint(1, 99))
    return f"{rng.choice(PARTIES)} shall {rng.choice(VERBS)} {rng.choice(THINGS)} {term} {rng.choice(TAILS)}."


def clauses(rng, count):
    """Make clauses of one to three sentences."""
    return [" ".join(sentence(rng) for _ in range(rng.randint(1, 3))) for _ in range(count)]


def reworded(rng, clause, kind):
    """Make one small edit in a clause; where it has no place for that kind, change a word."""
    if kind == "sentence":
        return f"{clause} {sentence(rng)}"
    if kind == "number" and (numbers := list(re.finditer(r"(?<=[a-z] )\d+|(?<=\$)\d+", clause))):
        found = rng.choice(numbers)
        return clause[: found.start()] + str(int(found[0]) + rng.randint(1, 9)) + clause[found.end() :]
    if kind == "not" and " shall " in clause:
        return clause.replace(" shall ", " shall not ", 1)
    found = rng.choice(list(re.finditer(r"(?<= )[a-z]{2,}(?= )", clause)))
    return clause[: found.start()] + rng.choice(["promptly", "solely", "jointly"]) + clause[found.end() :]


def edited(rng, old, count):
    """Edit some clauses, and give the new list with what was done."""
    slots = [[clause] for clause in old]
    edits = []
    places = rng.sample(range(0, len(old), 2), count)
    for at in places:
        kind, clause = rng.choice(KINDS), old[at]
        if kind == "added":
            slots[at].append(clauses(rng, 1)[0])
            edits.append(KnownEdit("added", "", slots[at][-1]))
        elif kind == "removed":
            slots[at].remove(clause)
            edits.append(KnownEdit("removed", clause, ""))
        elif kind == "moved":
            slots[at].remove(clause)
            # It goes far, since which of two neighbours moved past the other is a matter of taste.
            slots[rng.choice([to for to in range(1, len(old), 2) if abs(to - at) > 6])].append(clause)
            edits.append(KnownEdit("moved", clause, clause))
        else:
            slots[at][0] = reworded(rng, clause, kind)
            if kind == "sentence":
                edits.append(KnownEdit("added", "", slots[at][0][len(clause) + 1 :]))
            else:
                edits.append(KnownEdit("changed", clause, slots[at][0]))
    return [clause for slot in slots for clause in slot], edits


def numbered(body, style):
    """Number clauses and the titles among them."""
    paragraphs, section, count = [], 0, 0
    for clause in body:
        if clause in TITLES:
            section, count = section + 1, 0
            paragraphs.append(f"{section}. {clause}")
            continue
        count += 1
        labels = {"flat": f"{len(paragraphs) + 1}.", "dotted": f"{section}.{count}", "letters": f"({chr(96 + count)})"}
        paragraphs.append(f"{labels[style]} {clause}")
    return paragraphs


def wrapped(rng, paragraphs, width):
    """Wrap paragraphs, breaking some long words with a hyphen."""
    lines = []
    for paragraph in paragraphs:
        own = textwrap.wrap(paragraph, width, break_long_words=False)
        for at in range(len(own) - 1):
            if re.match(r"[a-z]{9,} ", own[at + 1]) and not own[at].endswith("-") and rng.random() < 0.5:
                own[at], own[at + 1] = f"{own[at]} {own[at + 1][:4]}-", own[at + 1][4:]
        lines += [*own, ""]
    return lines


def saved(rng, paragraphs, form):
    """Give a file's bytes."""
    if rng.random() < 0.5:
        paragraphs = [re.sub(r'"([^"]*)"', r"“\1”", text).replace("'", "’") for text in paragraphs]
    if form == "docx":
        return samples.docx(*paragraphs, header="Services Agreement - Draft")
    if form == "md":
        marked = [re.sub(r"\b(Supplier|Company)\b", r"**\1**", text) for text in paragraphs]
        marked = [f"## {text}" if text.partition(" ")[2] in TITLES else text for text in marked]
        return "\n".join(wrapped(rng, marked, rng.randint(50, 120))).encode()
    lines = wrapped(rng, paragraphs, rng.randint(48, 72))
    if form == "pdf" and rng.random() < 0.5:
        lines = [line for line in lines if line]
    pages = [lines[at : at + PAGE_LINES] for at in range(0, len(lines), PAGE_LINES)]
    foot = rng.choice(["Page {} of " + str(len(pages)), "- {} -", "{}"])
    texts = [
        "\n".join(["Execution Copy", "", *page, *[""] * (PAGE_LINES + 1 - len(page)), foot.format(number)])
        for number, page in enumerate(pages, 1)
    ]
    if form == "pdf":
        return samples.pdf(*(text.encode("cp1252", "replace").decode("cp1252") for text in texts))
    return "\n\f".join(texts).encode()


def pair(seed, body=None):
    """Give two files as (name, bytes), and the edits between them. `body` is real clauses to use."""
    rng = random.Random(seed)
    style = rng.choice(["flat", "dotted", "letters"]) if body is None else "flat"
    old = body or clauses(rng, rng.randint(30, 60))
    new, edits = edited(rng, old, rng.randint(0, min(8, len(old) // 2)))
    # Each heading goes above the same unedited clause in both.
    titles = {} if style == "flat" else dict(zip(old[7::8], TITLES[1:]))
    files = []
    for name, own in (("old", old), ("new", new)):
        headed = [part for clause in own for part in (titles.get(clause), clause) if part]
        if style != "flat":
            headed.insert(0, TITLES[0])
        form = rng.choice(FORMATS)
        files.append((f"{name}{seed}.{form}", saved(rng, ["SERVICES AGREEMENT", *numbered(headed, style)], form)))
    return files, edits


def _bare(text):
    """Keep only letters and digits."""
    return re.sub(r"[\W_]", "", text)


def _lies_in(side, clause):
    """Tell whether a reported side is part of a clause, leaving its number aside."""
    if not side or not clause:
        return not side and not clause
    return any(_bare(text) in _bare(clause) for text in (side["text"], side["text"].partition(" ")[2]))


def judged(changes, edits):
    """Give the edits that were not reported as what they are, and the reports that are of no edit."""
    fits = [
        (at, edit)
        for at, change in enumerate(changes)
        for edit in edits
        if change["change"] == edit.change
        and _lies_in(change["before"], edit.before)
        and _lies_in(change["after"], edit.after)
    ]
    missed = [edit for edit in edits if edit not in {edit for _, edit in fits}]
    return missed, [change for at, change in enumerate(changes) if at not in {at for at, _ in fits}]
