"""How well and how quickly PDFs are laid out: table cells, stray bars, headings, and CPU beside pdftotext's.

Run as `python -m benchmarks.pdf_layout DATA [PDF ...]`. DATA holds pdf_tables/ (ICDAR 2013) and desks/. Headings are
measured on those of the other PDFs named that have bookmarks.
"""

import io
import re
import resource
import subprocess
import sys
import time
import unicodedata
from collections import Counter
from itertools import groupby, pairwise
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

import pypdfium2 as pdfium

from docchat.documents.readers.base import Reading
from docchat.documents.readers.pdf.reader import read_pdf

PROSE_WORDS = 8


def plain(text):
    """Keep letters and digits alone."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text))).casefold()


def neighbours(grid):
    """Count the pairs of neighbouring cells in a map from (row, column) to a cell's number and text."""
    pairs = set()
    for direction in (0, 1):
        places = sorted(grid, key=lambda place: (place[direction], place[1 - direction]))
        for _, line in groupby(places, lambda place: place[direction]):
            cells = [grid[place] for place in line if grid[place][1]]
            pairs |= {(direction, one, other) for one, other in pairwise(cells) if one != other}
    return Counter((direction, one[1], other[1]) for direction, one, other in pairs)


def marked_pairs(file):
    """Count the neighbouring cells that the competition marked."""
    pairs = Counter()
    for region in ElementTree.parse(file).iter("region"):
        grid = {}
        for number, cell in enumerate(region.iter("cell")):
            row, column = int(cell.get("start-row")), int(cell.get("start-col"))
            for down in range(row, int(cell.get("end-row", row)) + 1):
                for across in range(column, int(cell.get("end-col", column)) + 1):
                    grid[down, across] = number, plain(cell.findtext("content") or "")
        pairs += neighbours(grid)
    return pairs


def found_pairs(pages):
    """Count the neighbouring cells in each run of lines with bars."""
    pairs = Counter()
    for is_table, lines in groupby("\n\n".join(pages).split("\n"), lambda line: " | " in line):
        if is_table:
            grid = {
                (row, column): ((row, column), plain(cell))
                for row, line in enumerate(lines)
                for column, cell in enumerate(line.split("|"))
            }
            pairs += neighbours(grid)
    return pairs


def f1(precision, recall):
    """Give the harmonic mean."""
    return 2 * precision * recall / (precision + recall or 1)


def table_scores(file):
    """Give one file's precision and recall by its best marking, its cells, and how many of them the text holds."""
    pages = read_pdf(file.read_bytes(), Reading()).pages
    found, text = found_pairs(pages), plain("".join(pages))
    markings = sorted(file.parent.glob(file.stem.removesuffix("a") + "*-str.xml"))
    scores = []
    for marked in map(marked_pairs, markings):
        right = (found & marked).total()
        scores.append((right / (found.total() or 1), right / marked.total()))
    cells = [plain(cell.text or "") for cell in ElementTree.parse(markings[0]).iter("content")]
    return *max(scores, key=lambda score: f1(*score)), len(cells), sum(cell in text for cell in cells)


def report_tables(name, files):
    """Print cells F1 and the share of cells kept whole."""
    precisions, recalls, cells, kept = zip(*map(table_scores, files))
    precision, recall = fmean(precisions), fmean(recalls)
    print(
        f"cells, {name} ({len(files)} files): F1 {f1(precision, recall):.3f} (precision {precision:.3f}, "
        f"recall {recall:.3f}); cells whole in the text {sum(kept) / sum(cells):.1%}"
    )


def report_prose(files):
    """Print how many of PDFium's own lines of prose get a bar, and how much of its text is kept."""
    prose = barred = characters = lost = 0
    for file in files:
        for page, text in zip(pdfium.PdfDocument(file), read_pdf(file.read_bytes(), Reading()).pages):
            drawn = page.get_textpage().get_text_range()
            rows = "\n".join(plain(line) for line in text.split("\n") if " | " in line)
            for line in drawn.splitlines():
                if len(re.findall(r"\b[a-z]{2,}\b", line)) >= PROSE_WORDS and not re.search(r"\d", line):
                    prose += 1
                    barred += plain(line) in rows
            characters += len(plain(drawn))
            lost += (Counter(plain(drawn)) - Counter(plain(text))).total()
    print(f"lines of prose in a line with a bar: {barred} of {prose} ({barred / prose:.2%})")
    print(f"letters and digits left out: {lost} of {characters}")


def without_bookmarks(document):
    """Copy a PDF's pages alone."""
    copy = pdfium.PdfDocument.new()
    copy.import_pages(document)
    copy.save(out := io.BytesIO())
    return out.getvalue()


def heading_key(title):
    """Reduce a heading to its letters, less its number."""
    title = re.sub(
        r"(?i)^(?:(?:chapter|appendix|part|section) )?(?:[A-Z]|[IVX]+|\d+)(?:\.\d+)*[.:]? ", "", title.strip()
    )
    return plain(title)


def heading_scores(file):
    """Give the precision and recall of the headings found, against the bookmarks that were removed."""
    document = pdfium.PdfDocument(file)
    marked = Counter(heading_key(bookmark.get_title()) for bookmark in document.get_toc())
    sections = read_pdf(without_bookmarks(document), Reading()).structure.sections
    found = Counter(heading_key(section.title) for section in sections)
    right = (found & marked).total()
    return right / (found.total() or 1), right / marked.total()


def cpu_times(file):
    """Give the CPU time of reading a file, and of pdftotext on it."""
    start = time.process_time()
    read_pdf(file.read_bytes(), Reading())
    ours = time.process_time() - start
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(["pdftotext", "-q", file, "-"], stdout=subprocess.DEVNULL, check=True)
    return ours, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


def report_speed(files):
    """Print the CPU time for some files beside pdftotext's, each file's being the best of three."""
    best = [map(min, zip(*(cpu_times(file) for _ in range(3)))) for file in files]
    ours, theirs = map(sum, zip(*best))
    pages = sum(len(pdfium.PdfDocument(file)) for file in files)
    print(f"CPU for {pages} pages: {ours:.2f} s, {ours / theirs:.2f} times pdftotext's")


def main(data, others):
    """Print every figure. The rules were fitted to the odd-numbered table files."""
    tables, desks = sorted((data / "pdf_tables").glob("*.pdf")), sorted((data / "desks").glob("*/*.pdf"))
    report_tables("odd-numbered", tables[::2])
    report_tables("even-numbered", tables[1::2])
    report_prose(desks)
    scores = {file.name: f1(*heading_scores(file)) for file in others if list(pdfium.PdfDocument(file).get_toc())}
    if scores:
        each = ", ".join(f"{name} {score:.2f}" for name, score in scores.items())
        print(f"headings ({len(scores)} files with bookmarks): mean F1 {fmean(scores.values()):.3f}; {each}")
    report_speed(desks)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
