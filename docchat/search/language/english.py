"""What a stemmer does not know about English: irregular forms, and the kind of answer a question wants."""

import re

from docchat.utils.months import MONTHS

_IRREGULAR = """arise arose arisen, bear bore born borne, beat beaten, become became, begin began begun,
    bind bound, break broke broken, bring brought, build built, buy bought, catch caught, child children,
    choose chose chosen, come came, deal dealt, die died dies dying death, draw drew drawn, drive drove driven,
    eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, flee fled, fly flew flown,
    foot feet, forbid forbade forbidden, forget forgot forgotten, freeze froze frozen, get got gotten,
    give gave given, go goes went gone, grow grew grown, hear heard, hide hid hidden, hold held, keep kept,
    know knew known, lay laid, lead led, leave left, lend lent, lose lost, make made, man men, mean meant,
    meet met, mouse mice, pay paid, person people, ride rode ridden, rise rose risen, run ran,
    say said, see saw seen, seek sought, sell sold, send sent, shoot shot, show shown, sing sang sung,
    sink sank sunk, sit sat, speak spoke spoken, spend spent, stand stood, steal stole stolen, strike struck,
    take took taken, teach taught, tell told, think thought, throw threw thrown, tooth teeth,
    understand understood, wear wore worn, win won, withdraw withdrew withdrawn, withhold withheld,
    woman women, write wrote written"""
FORMS = {word: tuple(group.split()) for group in _IRREGULAR.split(",") for word in group.split()}
# Words that frame a question more than they name its topic, so an answer often does without them.
FRAME_WORDS = frozenset(
    """according amount another anything called considered cost date describe describes
    document documents example examples exist explain file files get give happen happened happens kind kinds
    known length list long made make mean means mention mentioned mentions must name named names need number
    occur often old one other percentage period please said say says show sort take tell term thing things
    steps time type types want ways use used way work works year""".split()
)
DOCUMENT_NOUNS = (
    "agreement|amendment|article|contract|deal|deck|document|filing|guide|handbook|invoice|lease|letter|licen[cs]e"
    "|manual|memo|module|paper|policy|presentation|proposal|report|study|10-?k"
)
YEAR = re.compile(r"(?<![\w.,])(?:(?:[Ff][Yy] ?)?(?:19|20)\d\d|[Ff][Yy] ?'?\d\d)(?!\w|[.,]\d)")
# Words round a question that ask for an answer and say nothing of its topic.
CHATTER = re.compile(
    r"""(?ix) \b(?: (?:can|could|would)\ you\ (?:please\ )?(?:tell|show|explain|help)(?:\ me)?(?:\ about)?
        (?:\ (?:it|that|this)\b)?
    | i(?:'d|\ would)?\ (?:want|like|need)\ to\ (?:know|understand|find\ out)(?:\ about)?
    | how\ (?:can|do|to)(?:\ i)?\ (?:do|find)\ (?:it|that|this) | what\ is\ the\ use\ of\ it
    | i\ meant?(?:\ to\ ask)? | please | thanks(?:\ a\ lot)? | thank\ you | btw )\b [,.!?]*"""
)
# A question whose answer is a method, or a yes or no, and so not a few words that could be marked.
OPEN_QUESTION = re.compile(
    r"(?i)\b(?:how (?:do|can|should|would) (?:i|we|you)|how to|(?:can|should|may) (?:i|we)|steps|ways)\b"
    r"|^\W*i want to\b"
)

_COUNT = (
    r"\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen|twenty|thirty|forty"
    r"|fifty|sixty|seventy|eighty|ninety|hundreds?|thousands?|millions?|billions?|dozens?|half|twice"
)
_SPAN = r"second|minute|hour|day|week|month|quarter|year|decade|centur"
_MONTH = "|".join(MONTHS).title()
_NAME = r"\b(?!(?:An?|All|Any|Each|He|If|In|It|No|On|Our|She|Such|The|There|These|They|This|We|You)\b)[A-Z][a-z]+"
_KINDS = (
    (r"how long|\b(period|duration)\b", rf"(?i)\b(?:{_COUNT}|an?)\b\W+(?:\w+\W+){{0,2}}(?:{_SPAN})"),
    (
        r"how (many|much|old|far|large|big|tall|high|fast)|\b(percent|percentage|amount|price|cost|rate|fee)\b",
        rf"(?i)\d[\d,.]*|\b(?:{_COUNT}|free|none|several|few)\b",
    ),
    (
        r"^\W*when\b|\b(what|which) (year|date|day|month|decade|century|time)\b|\bdeadline\b",
        rf"\b(?:\d{{3,4}}s?|\d+(?:st|nd|rd|th|[ap]m|:\d\d)|{_MONTH}|[A-Z][a-z]+day|(?:{_COUNT}) (?:{_SPAN})\w*)\b",
    ),
    (r"\b(who|whom|whose|where)\b", _NAME),
)
_FIGURE_CUE = re.compile(r"(?i)\bhow (?:many|much|long|old|big|large)\b|\b(?:what|which) (?:year|date)\b")


def answer_pattern(question: str) -> re.Pattern[str] | None:
    """Give a pattern for the kind of thing that a question asks for: a duration, amount, date or name.

    >>> answer_pattern("How long is the lease?").findall("It runs for two full years."), answer_pattern("Why?")
    (['two full year'], None)
    """
    return next((re.compile(answer) for cue, answer in _KINDS if re.search(cue, question.lower())), None)


def asks_for_a_figure(question: str) -> bool:
    """Tell whether only a number can answer a question.

    >>> asks_for_a_figure("How many shops are there?"), asks_for_a_figure("What is the fee?")
    (True, False)
    """
    return bool(_FIGURE_CUE.search(question))


def year_of(written: str) -> int:
    """Give the number of a year that YEAR found.

    >>> [year_of(year) for year in YEAR.findall("FY23, 1999 and fy 2021, not 12345")]
    [2023, 1999, 2021]
    """
    number = int(re.sub(r"\D", "", written))
    return number + 2000 if number < 100 else number
