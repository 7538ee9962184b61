"""What a document's opening says of it: its title and its date."""

import datetime
import re
from contextlib import suppress

from docchat.documents.notation import CELL_BREAK
from docchat.documents.outlines.clauses import LONGEST_HEADING, is_title_case
from docchat.documents.outlines.lines import short_title
from docchat.utils.months import MONTHS

OPENING_CHARACTERS = 4000
TITLE_LINES = 12
MOST_JOINED_LINES = 5

_MONTHS = [month[:3] for month in MONTHS]
_MONTH = rf"(?:{'|'.join(_MONTHS)})(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?"
_DAY = r"(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"""\b(?: (?P<iso>\d{{4}}-\d\d-\d\d)(?!\d)
             | (?:(?P<day_first>\d\d?){_DAY}\s+(?:day\s+)?(?:of\s+)?)?(?P<month>{_MONTH})\.?,?\s+
               (?:(?P<day>\d\d?){_DAY},?\s+)?(?P<year>\d{{4}})\b )""",
    re.IGNORECASE | re.VERBOSE,
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE_CUE = re.compile(
    r"""(?: \b(?:dated?|made|entered\s+into|effective|executed|signed|published|updated|revised|issued|sent|ended)
            (?:\s+(?:as|of|on|this|the|and|effective))*[\s:*"']*
          | (?:\A|\n)[\s*_#]*(?:\w+day,?\s+)?(?P<alone>) )\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_CUE_CHARACTERS = 60
_NAMED_TITLE = re.compile(r"^[ \t]*+(?:title|subject|re)[ \t]*+:[ \t]*+(\S.*)", re.IGNORECASE | re.MULTILINE)
_EXHIBIT = re.compile(r"(?:exhibit|ex-)\s*[\d.()]+[a-z)]{0,3}(?:\s+\d+\s.*)?", re.IGNORECASE)
_BOILERPLATE = re.compile(
    r"""<\w+>.* | [\W\d_]+ | \S+\.(?:html?|txt|docx?|pdf) | page\s+\d.*
      | (?:execution|conformed|final)\s+(?:version|copy) | draft
      | (?:strictly\s+)?confidential(?:\s+treatment.*)? | table\s+of\s+contents""",
    re.IGNORECASE | re.VERBOSE,
)
_CONTRACT = re.compile(r"\b(?:agreement|contract|lease|amendment|licen[cs]e|indenture|deed|plan|policy)$", re.I)


def opening_title(text: str) -> str:
    r"""Find the title at the top of plain text, passing over a filing's labels; "" if there is none.

    >>> opening_title("<PAGE>\nEX-10.1 2 ex10.htm\nExhibit 10.1\n\nFIRST AMENDMENT\nTO LEASE\n\nThis amendment is")
    'FIRST AMENDMENT TO LEASE'
    >>> opening_title("Acme Ltd\n\nDear Maria,\nRe: Your offer"), opening_title("We met on Monday.")
    ('Your offer', '')
    """
    lines = [line for line in map(str.strip, text[:OPENING_CHARACTERS].split("\n")) if line][: 2 * TITLE_LINES]
    if named := _NAMED_TITLE.search("\n".join(lines[:TITLE_LINES])):
        return short_title(named[1].strip("\"' "))
    if any(line.startswith("Dear ") for line in lines):
        return ""  # A letter starts with addresses.
    exhibits = [index for index, line in enumerate(lines[:TITLE_LINES]) if _EXHIBIT.fullmatch(line)]
    if exhibits:
        lines = lines[exhibits[-1] + 1 :]
    lines = [line for line in lines if not _BOILERPLATE.fullmatch(line)][:TITLE_LINES]
    capitalised: list[str] = []
    for line in lines[:MOST_JOINED_LINES]:
        if len(line) > LONGEST_HEADING or not (is_title_case(line) or line.isupper()):
            break
        capitalised.append(line)
    # A contract's name may be set over several lines, and ends at the word that says what it is.
    for end in range(len(capitalised), 0, -1):
        if _CONTRACT.search(capitalised[end - 1]) and capitalised[end - 1] != "AGREEMENT":
            is_set_alike = all(map(str.isupper, capitalised[:end]))
            return short_title(" ".join(dict.fromkeys(capitalised[:end])) if is_set_alike else capitalised[end - 1])
    if not lines or len(lines[0]) > LONGEST_HEADING or lines[0].endswith(tuple(".,;:{")) or CELL_BREAK in lines[0]:
        return ""
    runs_on = len(lines) > 1 and lines[1][0].islower()
    if runs_on or not lines[0][0].isalnum() or lines[0][0].islower():
        return ""
    return short_title(lines[0])


def opening_date(text: str) -> str:
    r"""Find the date that an opening gives as the document's own: on a line by itself, or after a word like "dated".

    >>> opening_date("This Lease is made this 7th day of June, 2010"), opening_date("Minutes\nMarch 2024\n")
    ('2010-06-07', '2024-03')
    >>> opening_date("On October 6, 1973, the war began.")
    ''
    """
    opening = text[:OPENING_CHARACTERS]
    if not _YEAR.search(opening):  # Far quicker to rule out than a date.
        return ""
    for found in _DATE.finditer(opening):
        cue = _DATE_CUE.search(opening[max(0, found.start() - _CUE_CHARACTERS) : found.start()])
        rest_of_line = opening[found.end() :].partition("\n")[0]
        if not cue or (cue["alone"] is not None and rest_of_line.strip("*_. \xa0")):
            continue
        with suppress(ValueError):  # Such as 31 June.
            return _as_iso(found)
    return ""


def _as_iso(found: re.Match[str]) -> str:
    """Write a date as ISO does, as far as it goes.

    >>> _as_iso(_DATE.search("Sept. 3, 2021")), _as_iso(_DATE.search("2021-09-03T10:00"))
    ('2021-09-03', '2021-09-03')
    """
    if found["iso"]:
        return datetime.date.fromisoformat(found["iso"]).isoformat()
    month = _MONTHS.index(found["month"][:3].casefold()) + 1
    if day := found["day"] or found["day_first"]:
        return datetime.date(int(found["year"]), month, int(day)).isoformat()
    return f"{found['year']}-{month:02}"
