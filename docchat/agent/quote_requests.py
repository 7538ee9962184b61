"""Quote mode's answers to what is not a search for a sentence: help, an overview, a list of files, a sum."""

from collections.abc import Sequence

from docchat.agent.earlier import earlier_questions
from docchat.agent.tool_calls import ToolCall, run_tool
from docchat.agent.trace import step
from docchat.agent.turn import Turn
from docchat.answers.inquiry import Inquiry
from docchat.answers.introduction import opening_of, readme_among
from docchat.answers.listings import definitions, files_mentioning
from docchat.answers.reply import NOTHING, paragraphs, plain
from docchat.answers.requests import REVIEW_ADVICE, SpecialRequest
from docchat.answers.sheets import SheetPlan, Unclear
from docchat.answers.versions import files_to_compare
from docchat.citations import find, write
from docchat.errors import DocchatError
from docchat.events import Match, TypedTable
from docchat.tables.plain_table import spell
from docchat.tools.base import Result
from docchat.utils.columns import aligned_row, natural_widths, text_width
from docchat.utils.text import count

MOST_OUTLINE_LINES = 20
MOST_LISTED_FILES = 500
MOST_SHOWN_LINES = 25
WIDEST_CELL = 60
HELP = """I answer questions about the files in this folder. With no model set up, I only quote them.

- Ask in your own words, such as "what is the notice period?". Name a company or a file, or add `@file`, to narrow it.
- "What is this folder about?", "Which files mention X?" and "Where is X defined?" work too.
- Ask for a sum, count or average of a spreadsheet, and I show the SQL.
- "Summarise @file" quotes each section's most telling sentences.
- `/each *.pdf question` asks every file, `/review` asks several questions, and `/help` lists all the commands.
- For written answers, `/setup` connects a model. Groq's is free."""
NEEDS_MODEL = (
    "To {verb} anything I need a model, and `/setup` connects one: Groq's is free. Until then I can only quote."
)
WHICH_TWO = "Which two files? Name them, the older first, as in `compare @old.docx with @new.pdf` or `/compare A B`."
MOST_SHOWN_CHANGES = 20
Said = tuple[str, Match]


async def call(turn: Turn, tool: str, **arguments: str) -> Result:
    """Run a tool as a row of the trace, and raise its error if it has one.

    >>> async def work(turn):
    ...     print(await call(turn, "ls", path="src"))
    >>> perform(chat, work)
    cart.py
    """
    result, _ = await run_tool(turn, ToolCall(tool, arguments), "docchat")
    if result.error:
        raise DocchatError(result.error)
    return result


async def special_reply(turn: Turn, request: SpecialRequest, paths: Sequence[str]) -> Said | None:
    """Answer a special request, or give None if it should be searched for as any other question.

    >>> chat.send_message("Translate the notes into French")
    "To translate anything I need a model, and `/setup` connects one: Groq's is free. Until then I can only quote."
    >>> print(chat.send_message("what can you do?"))
    I answer questions about the files in this folder...
    """
    match request.kind:
        case "help":
            return HELP, "none"
        case "needs_model":
            return NEEDS_MODEL.format(verb=request.subject.lower()), "none"
        case "overview":
            return await _overview(turn, request.subject, paths)
        case "files":
            return await _files(turn, request, paths)
        case "definition":
            return await _definition(turn, request.subject, paths)
        case "summary":
            from docchat.agent.summary import asked_in_words  # Other questions need not wait for it to load.

            summary = await asked_in_words(turn, request.subject, paths)
            if summary is None:
                return None
            return summary.text, "sure" if find(summary.text) else "none"
        case "review":
            return plain(REVIEW_ADVICE), "none"
        case "compare":
            return await _comparison(turn, request.subject, paths)


async def _comparison(turn: Turn, subject: str, paths: Sequence[str]) -> Said | None:
    r"""Give the first changes between two files, each with its two places.

    >>> _ = Path("fees v1.txt").write_text("The fee is $5."), Path("fees v2.txt").write_text("The fee is $6.")
    >>> print(chat.send_message("diff v1 and v2"))
    fees v1.txt → fees v2.txt: 1 changed
    <BLANKLINE>
    Changed [fees v1.txt:1] → [fees v2.txt:1]
    ```text
    The fee is $[-5-]{+6+}.
    ```
    >>> chat.send_message("What changed between these two?")
    'Which two files? Name them...'
    """
    workspace = turn.session.folder.workspace
    files = await turn.blocking(lambda job: files_to_compare(workspace, subject, paths, job))
    if files is None:
        return None
    if len(files) != 2:
        return WHICH_TWO, "none"
    result = await call(turn, "compare", old=files[0], new=files[1])
    turn.finish_with(data=result.data)
    lines = result.text.split("\n")
    # A change's heading is followed by a line for each of its sides, and then by its redline.
    headings = [row for row, marks in result.marks.items() if marks and marks[0].kind == "heading"]
    parts = [plain(lines[0])]
    for row, change in zip(headings[:MOST_SHOWN_CHANGES], result.data):
        last = row + bool(change["before"]) + bool(change["after"]) + 1
        if last < len(lines):
            places = " → ".join(write(result.places[side]) for side in range(row + 1, last))
            parts.append(f"{plain(lines[row])} {places}\n{_fenced(lines[last].strip(), 'text')}")
    if more := len(result.data) - len(parts) + 1:
        parts.append(f"And {more:,} more, which `/compare` lists.")
    return paragraphs(parts), "sure"


async def _overview(turn: Turn, subject: str, paths: Sequence[str]) -> Said | None:
    """Give the outline of a folder or file, after the opening of its README or abstract.

    >>> print(chat.send_message("What is @notes.md about?"))
    > [notes.md:3-4 "The launch is on 4 March. Maria owns the budget. The office closes at six."]
    <BLANKLINE>
    Notes
    ...
    """
    folder = turn.session.folder
    if subject and not paths:
        named = (await turn.blocking(Inquiry(folder, subject, earlier=earlier_questions(turn)).understand)).paths
        if len(named) == 1:
            paths = list(named)
        elif subject != "it":
            return None
    path = paths[0] if paths else "."
    result = await call(turn, "outline", path=path)
    top, *lines = result.text.split("\n")
    if result.data and "level" in result.data[0]:
        # Of a long outline, the main sections say most.
        outermost = min(section["level"] for section in result.data)
        main = [section["title"] for section in result.data if section["level"] == outermost]
        lines = main if len(main) > 1 else [section["title"] for section in result.data]
    listed = [each["path"] for each in result.data if "path" in each]
    source = readme_among(listed) if len(listed) > 1 else next(iter(listed), path if paths else None)
    opening = None
    if source and (folder.workspace.root / source).is_file():
        opening = await turn.blocking(lambda job: opening_of(folder.library.open(source, job)))
    items = [f"- {plain(line)}" for line in lines[:MOST_OUTLINE_LINES]]
    if len(lines) > MOST_OUTLINE_LINES:
        items.append(f"- and {len(lines) - MOST_OUTLINE_LINES:,} more, which `/outline` lists")
    return paragraphs([f"> {write(opening)}" if opening else "", plain(top), "\n".join(items)]), "sure"


async def _files(turn: Turn, request: SpecialRequest, paths: Sequence[str]) -> Said | None:
    """List every file that mentions something.

    >>> print(chat.send_message("Which files mention Maria?"))
    1 file mentions “Maria”:
    <BLANKLINE>
    > [notes.md:3 "Maria owns the budget."]
    """
    inquiry = Inquiry(turn.session.folder, request.subject, paths)
    with step(turn, f"Find every file with “{request.subject}”") as detail:
        found = await turn.blocking(lambda job: inquiry.with_topic(job, lambda topic, _: files_mentioning(topic)))
        detail.text = "\n".join(found.paths)
    for notice in inquiry.notices:
        turn.notice(notice, "coverage")
    if not found.paths and request.is_loose:
        return None  # The files may say it in other words.
    if not found.paths:
        return f"{NOTHING} No file mentions “{plain(request.subject)}”.", "none"
    wordings = " or ".join(f"“{plain(wording)}”" for wording in found.wordings)
    parts = [f"{count(len(found.paths), 'file')} {'mentions' if len(found.paths) == 1 else 'mention'} {wordings}:"]
    for place in found.quotes.values():
        parts.append(f"> {write(place)}")
    parts.append("\n".join(f"- {plain(path)}" for path in found.paths[len(found.quotes) : MOST_LISTED_FILES]))
    if len(found.paths) > MOST_LISTED_FILES:
        parts.append(f"And {len(found.paths) - MOST_LISTED_FILES:,} more, which `/grep` lists.")
    if request.is_loose:
        parts.append("This goes by words: a file may use them to say no, and another may say it in other words.")
    return paragraphs(parts), "unsure" if request.is_loose else "sure"


async def _definition(turn: Turn, name: str, paths: Sequence[str]) -> Said | None:
    """Quote the definitions of a name.

    >>> print(chat.send_message("where is shipping defined"))
    > [src/cart.py:1-2 "def shipping(cents): return 0 if cents >= 5000 else 499"]
    """
    inquiry = Inquiry(turn.session.folder, name, paths)
    with step(turn, f"Find the definition of {name}") as detail:
        places = await turn.blocking(
            lambda job: inquiry.with_topic(job, lambda topic, _: definitions(topic.whole, name))
        )
        detail.text = "\n".join(map(str, places)) or "There is none."
    if not places:
        return None
    for notice in inquiry.notices:
        turn.notice(notice, "coverage")
    return paragraphs([f"> {write(place)}" for place in places]), "sure"


async def computed_reply(turn: Turn, plan: SheetPlan) -> Said:
    """Run a sheet's query, and give its result with the SQL.

    >>> print(chat.send_message("How much did we spend in the North?"))
    **10.50** · total cost, where region is North, in sales.csv
    <BLANKLINE>
    ```sql
    select sum("cost") as "total cost" from t where "region" = 'North'
    ```
    """
    result = await call(turn, "table", path=plan.path, sql=plan.sql)
    columns, rows = result.data["columns"], result.data["rows"]
    turn.session.keep("table", [columns, *rows])
    turn.finish_with(data=result.data)
    about, table = plain(f"{plan.words}, in {plan.path}"), result.tables[0]
    if len(rows) == 1 and len(columns) == 1:
        lead = f"**{plain(_with_commas(spell(table.rows[0][0]), rows[0][0]))}** · {about}"
    else:
        lead = paragraphs([f"{about[0].upper()}{about[1:]}:", _markdown_table(table)])
    return paragraphs([lead, _fenced(plan.sql, "sql")]), "sure"


async def unclear_reply(turn: Turn, unclear: Unclear) -> Said:
    """Say why a sum would be a guess, and show the sheet's columns.

    >>> print(chat.send_message("total cost in the west"))
    I cannot work that out from sales.csv without guessing. No column, value or period matches "west". It has:
    ...
    """
    result = await call(turn, "table", path=unclear.path)
    lead = plain(f"I cannot work that out from {unclear.path} without guessing.")
    advice = "Ask again in its words, or write the SQL with `/table`."
    return paragraphs([f"{lead} {plain(unclear.reason)} It has:", _fenced(result.text, "text"), advice]), "none"


def _with_commas(shown: str, value: object) -> str:
    """Group the thousands of a number as a table printed it, keeping its decimals.

    >>> _with_commas("26848.50", 26848.5), _with_commas("2024-05-01", "2024-05-01"), _with_commas("2021", 2021)
    ('26,848.50', '2024-05-01', '2021')
    """
    whole, point, decimals = shown.partition(".")
    # A whole number of four digits may be a year.
    if isinstance(value, str) or not whole.lstrip("-").isdigit() or (len(whole) <= 4 and not point) or whole == "-0":
        return shown
    return f"{int(whole):,}{point}{decimals}"


def _markdown_table(table: TypedTable) -> str:
    """Write a result's first rows so that they line up as plain text too, with numbers to the right.

    >>> print(_markdown_table(TypedTable(("region", "cost"), ("text", "number"), [["North", -10.5]])))
    | region |  cost |
    | ------ | ----: |
    | North  | -10.5 |
    """
    to_right = [kind == "number" for kind in table.kinds]
    rows = [
        [plain(value).replace("|", "\\|") if isinstance(value, str) else spell(value) for value in row]
        for row in (table.columns, *table.rows[:MOST_SHOWN_LINES])
    ]
    widths = [max(len("--:"), width) for width in natural_widths(rows, text_width, WIDEST_CELL)]
    rows.insert(1, ["-" * (width - 1) + (":" if is_right else "-") for width, is_right in zip(widths, to_right)])
    lines = [f"| {''.join(aligned_row(row, widths, text_width, to_right, ' | '))} |" for row in rows]
    if len(table.rows) > MOST_SHOWN_LINES:
        lines += ["", f"… and {count(len(table.rows) - MOST_SHOWN_LINES, 'more row')}"]
    return "\n".join(lines)


def _fenced(text: str, language: str) -> str:
    """Put the first lines of a text in a code block that none of them can close.

    >>> print(_fenced("a ``` b", "text"))
    ````text
    a ``` b
    ````
    """
    lines = text.split("\n")
    if len(lines) > MOST_SHOWN_LINES:
        lines[MOST_SHOWN_LINES:] = [f"… and {count(len(lines) - MOST_SHOWN_LINES, 'more line')}"]
    fence = "```"
    while fence in text:
        fence += "`"
    return "\n".join([fence + language, *lines, fence])
