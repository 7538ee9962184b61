"""A question tried on each likely sheet, and the choice of the one that answers it."""

from collections.abc import Sequence
from typing import NamedTuple

from docchat.answers.sheets import vocabulary as english
from docchat.answers.sheets.facts import Rows, SheetFacts
from docchat.answers.sheets.measure import implied_measure
from docchat.answers.sheets.mentions import WordTally
from docchat.answers.sheets.outcomes import Doubt, NoRows, NoSum, SheetPlan, Unclear
from docchat.answers.sheets.query import Phrasing, QueryWriter
from docchat.answers.sheets.vocabulary import AskedWord
from docchat.errors import DocchatError
from docchat.folder import Folder
from docchat.utils.job import Job

MOST_TABLES_A_FILE = 24


class Attempt(NamedTuple):
    """How a question fared on one sheet. A rival has every word and some rows; `named` words name the sheet.

    >>> Attempt(Unclear("a.csv", "No rows."), "a.csv", is_rival=False, named=1, unknown=0).outcome.path
    'a.csv'
    """

    outcome: SheetPlan | Unclear
    label: str
    is_rival: bool
    named: int
    unknown: int


def try_files(
    folder: Folder, paths: Sequence[str], words: Sequence[AskedWord], form: Phrasing, job: Job
) -> SheetPlan | Unclear | None:
    """Try a question on every table of some files.

    >>> try_files(folder, ["sales.csv"], english.words_of("total cost"), Phrasing(), Job()).words
    'total cost'
    """
    attempts: list[Attempt] = []
    for path in paths:
        try:
            tried = [_attempt(WordTally(words, facts), form) for facts in read_facts(folder, path, words, job)]
        except DocchatError:
            continue  # The search that follows names the files that cannot be read.
        attempts += filter(None, tried)
    return _choose(attempts)


def read_facts(folder: Folder, path: str, words: Sequence[AskedWord], job: Job | None = None) -> list[SheetFacts]:
    """Describe each table of a file, with the values that some words could match.

    >>> [field.name for field in read_facts(folder, "sales.csv", english.words_of("north"))[0].fields]
    ['region', 'cost']
    """

    def run(sql: str) -> Rows:
        """Run a query on the file."""
        return folder.tables.ask(path, sql, job).results[0].rows

    sheets = folder.tables.ask(path, None, job).sheets
    if len(sheets) > MOST_TABLES_A_FILE:
        raise DocchatError(f"{path} has too many tables to choose among.")
    tables = [SheetFacts(path, sheet, run) for sheet in sheets if sheet.row_count]
    for facts in tables:
        facts.fetch_values(words)
    return tables


def _attempt(mentions: WordTally, form: Phrasing) -> Attempt | None:
    """Try a question on one sheet; give None if it is plainly about something else.

    >>> words = english.words_of("most cost in winter")
    >>> _attempt(WordTally(words, read_facts(folder, "sales.csv", words)[0]), Phrasing()).unknown
    1
    """
    facts, unknown = mentions.facts, mentions.unknown
    if not _has_subject(mentions) or len(unknown) > len(mentions.words) - len(mentions.free):
        return None
    named = len({word.stem for word in mentions.words} & facts.names - english.FILLERS)
    label = f"{facts.path} ({facts.sheet.title})" if facts.sheet.title else facts.path
    outcome: SheetPlan | Unclear
    is_rival = not unknown
    try:
        if unknown:
            quoted = ", ".join(f'"{word}"' for word in unknown)
            raise Doubt(f"No column, value or period matches {quoted}.")
        if mentions.doubts:
            raise Doubt(mentions.doubts[0])
        outcome = QueryWriter(mentions, form).write()
    except NoSum:
        return None
    except Doubt as doubt:
        outcome = Unclear(facts.path, str(doubt))
        is_rival = is_rival and not isinstance(doubt, NoRows)
    return Attempt(outcome, label, is_rival, named, len(unknown))


def _has_subject(mentions: WordTally) -> bool:
    """Tell whether a sheet has what a question would measure or count, and not only a name that it mentions.

    >>> words = english.words_of("how many vans does North have?")
    >>> _has_subject(WordTally(words, read_facts(folder, "sales.csv", words)[0]))
    False
    """
    if any(field.kind == "number" for fields in mentions.columns.values() for field in fields):
        return True
    is_count = bool(mentions.find(english.COUNT))
    if mentions.money and not is_count:
        try:
            return implied_measure(mentions) is not None
        except Doubt:
            return True
    is_named = any(mentions.stem_at(at) in mentions.facts.names for at in mentions.money)
    return bool(mentions.columns or mentions.names or is_named or not mentions.unknown)


def _choose(attempts: list[Attempt]) -> SheetPlan | Unclear | None:
    """Take the one sheet that has every word, or of several the one that the question names best.

    >>> plan = SheetPlan("a.csv", "select 1", "one")
    >>> _choose([Attempt(plan, "a.csv", True, 0, 0), Attempt(plan, "b.csv", True, 0, 0)]).reason
    'More than one table could answer that: a.csv, b.csv. Name one.'
    """
    if not attempts:
        return None
    rivals = [attempt for attempt in attempts if attempt.is_rival]
    if not rivals:
        return min(attempts, key=lambda attempt: (attempt.unknown, -attempt.named)).outcome
    most_named = max(attempt.named for attempt in rivals)
    best = [attempt for attempt in rivals if attempt.named == most_named]
    if len(best) == 1:
        return best[0].outcome
    labels = ", ".join(dict.fromkeys(attempt.label for attempt in best))
    return Unclear(best[0].outcome.path, f"More than one table could answer that: {labels}. Name one.")
