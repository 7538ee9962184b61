"""The column of numbers that a question is about."""

from docchat.answers.sheets import vocabulary as english
from docchat.answers.sheets.facts import Field
from docchat.answers.sheets.mentions import WordTally
from docchat.answers.sheets.outcomes import Doubt


def named_measure(mentions: WordTally) -> Field | None:
    """Give the column of numbers that the question names, if it names one.

    >>> from docchat.answers.sheets import plan_question
    >>> _ = Path("pay.csv").write_text("Name,Salary,Bonus\\nAl,100,5\\nBo,200,7\\n")
    >>> plan_question(folder, "average bonus").words, plan_question(folder, "average salary bonus").reason
    ('average Bonus', 'It could mean Salary or Bonus: say which.')
    """
    fields = [field for at in sorted(mentions.columns) for field in mentions.columns[at] if field.kind == "number"]
    if not fields:
        return None
    if len(fields) > 1:
        # "Total order amount" names "Amount" outright, and "Order total" only by the way.
        fields = [field for field in fields if field.stems == field.required] or fields
    return _only(fields)


def implied_measure(mentions: WordTally) -> Field | None:
    """Give the column that words such as "spend" and "largest invoice" stand for, if the sheet bears that out.

    >>> from docchat.answers.sheets import plan_question
    >>> _ = Path("expenses.csv").write_text("Item,Amount\\nTea,4\\nJam,5\\n")
    >>> plan_question(folder, "how much did we spend on tea?").words
    'total Amount, where Item is Tea'
    >>> plan_question(folder, "how much did we earn on tea?") is None
    True
    """
    numbers = mentions.facts.of_kind("number")
    said = {mentions.words[at].stem for at in mentions.money}
    generic = [field for field in numbers if field.required <= english.OPTIONAL]

    def measuring(stems: frozenset[str]) -> list[Field]:
        """List the columns that are called by some of these words and no others."""
        return [field for field in numbers if field.required <= stems]

    if said & english.EARNING:
        fields = measuring(english.EARNING)
    elif said & english.PRICED:
        fields = measuring(english.SPENDING | english.PRICE | english.stems("unit"))
    elif said:
        fields = measuring(english.SPENDING)
    else:
        # Nothing says what to measure, so there must be one sum of money, perhaps with columns named for others.
        fields = generic + measuring(english.SPENDING | english.EARNING)
    fields = fields or [field for field in generic if is_borne_out(mentions, field)]
    return _only(fields) if fields else None


def is_borne_out(mentions: WordTally, field: Field) -> bool:
    """Tell whether the names of a sheet and its columns agree with a question's words for spending or earning.

    >>> from docchat.answers.sheets import plan_question
    >>> _ = Path("utilities.csv").write_text("Utility,Jan,Feb\\nGas,4,5\\n")
    >>> plan_question(folder, "total revenue in February").reason
    'It is not clear whether Feb holds the figures.'
    """
    facts = mentions.facts
    said = {mentions.words[at].stem for at in mentions.money}
    about = facts.names.union(field.stems, *(label.stems for label in facts.of_kind("label")))
    if said & english.EARNING:
        return bool(about & english.EARNING_SHEETS)
    if said & english.SPENDING:
        return bool(about & english.SPENDING_SHEETS)
    return True


def quantity(mentions: WordTally) -> Field | None:
    """Give the column that says how many things each row stands for, if there is one.

    >>> from docchat.answers.sheets import plan_question
    >>> _ = Path("orders.csv").write_text("Product,Qty\\nLamp,4\\nLamp,5\\n")
    >>> plan_question(folder, "how many lamps did we sell?").words
    'total Qty, where Product is Lamp'
    """
    fields = [field for field in mentions.facts.of_kind("number") if field.required & english.QUANTITY]
    return _only(fields) if fields else None


def _only(fields: list[Field]) -> Field:
    """Give the one column, or raise Doubt.

    >>> _only([Field.of("Cost", "BIGINT")]).name
    'Cost'
    """
    if len(fields) > 1:
        raise Doubt(f"It could mean {' or '.join(field.name for field in fields)}: say which.")
    return fields[0]
