"""A model's reading of a file or folder for a summary: how much to read, the requests, and the points that hold."""

import asyncio
import math
import re
from collections.abc import Sequence
from typing import Literal

from docchat.agent import prompts
from docchat.agent.file_memory import Notes
from docchat.agent.pacer import FREE_REQUESTS_A_MINUTE, Pacer
from docchat.agent.request import require_text
from docchat.agent.turn import Turn
from docchat.citations import mark, write
from docchat.citations.computed import Background
from docchat.errors import DocchatError, explain
from docchat.events import Progress, Replied
from docchat.places import Place
from docchat.providers.budget import FREE_TOKENS_A_MINUTE
from docchat.search.passages import Hit
from docchat.setup.dialog import Alternative
from docchat.summaries.batches import Batch, Reading, batches, best_of, fingerprint, tokens_in
from docchat.summaries.material import Chapter, Material
from docchat.utils.job import Job
from docchat.utils.text import count

Extent = Literal["quick", "full"]

# A request's size follows from limits that stay the same, so that a run which goes on chooses the same passages.
WINDOW_SHARE, INPUT_SHARE, MOST_ROOM = 0.55, 0.7, 24_000
# A reading needs no leave if it takes no more than this many minutes' allowance, nor this many full requests.
QUICK_MINUTES, QUICK_REQUESTS = 1.5, 8
TOKENS_FOR_A_POINT, MOST_POINTS_IN_A_REPLY = 120, 30
"""With its share of the model's thinking."""
TOKENS_FOR_INSTRUCTIONS = 250
SECONDS_FOR_A_REQUEST = 10
FREE_TOKENS_A_DAY = 200_000
GOES_ON = "The same request goes on from here, and does not pay again for what was read."
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")


class ModelReader:
    """Has the model read the material, a request at a time. What it says is kept, so no passage is paid for twice.

    >>> chat = groq('- Maria has the budget [notes.md:3 "Maria owns the budget"]')
    >>> [events(chat, "/summarise notes.md")[-1].usage["requests"] for _ in range(2)]
    [1, 0]
    """

    def __init__(self, turn: Turn, material: Material, path: str) -> None:
        """Size the requests to the model's limits; `path` is the file or folder as the user named it."""
        self._turn, self._material, self._path = turn, material, path
        provider = turn.session.provider
        self._budget = budget = provider.budget()
        self._room = int(min(MOST_ROOM, budget.window * WINDOW_SHARE, (budget.input_limit or math.inf) * INPUT_SHARE))
        self._most_points = max(1, min(MOST_POINTS_IN_A_REPLY, budget.output_cap // TOKENS_FOR_A_POINT))
        self._notes = Notes(turn.session.folder.workspace.root, provider.label, material.is_folder)

    async def read(self, extent: Extent | None) -> str | None:
        """Read all of the material or its best passages, and give the error that stopped the reading, if one did."""
        turn, pacer = self._turn, Pacer(self._turn)
        planned = await self._plan(extent)
        for done, batch in enumerate(planned):
            turn.emit(Progress("summarising", done, len(planned)))
            instructions = prompts.SUMMARY_POINTS.format(path=batch.entry.path)
            position = f"({done} of {len(planned)} requests done)"
            try:
                reply = await pacer.ask(instructions, batch.text, self._budget.output_cap, position)
                # A point that was cut off has no whole citation, and so is left out.
                said = require_text(reply, may_be_cut=True)
            except asyncio.CancelledError:
                turn.notice(f"Stopped after {done} of {count(len(planned), 'request')}. {GOES_ON}")
                raise
            except DocchatError as error:
                return f"{explain(error)} {GOES_ON}"
            self._notes.add(batch.entry, [fingerprint(hit) for hit in batch.hits], said)
        return None

    async def _plan(self, extent: Extent | None) -> list[Batch]:
        """List the requests to make. If a full reading is long, say so, and let the user choose."""
        turn = self._turn
        full, quick, share = await turn.blocking(lambda job: self._choices())
        if extent == "full" or len(full) <= len(quick):
            if len(full) > QUICK_REQUESTS:
                turn.notice(f"A full reading takes {self._cost(full)}. It can be stopped and resumed.")
            return full
        if extent == "quick":
            return quick
        quick_label = f"the most telling {share}% of the text"
        if not turn.session.dialog:
            turn.notice(
                f"The model will read {quick_label}, which takes {self._cost(quick)}. "
                f"A full reading takes {self._cost(full)}: /summarise --full {self._path}",
                "coverage",
            )
            return quick
        rows = [
            Alternative("quick", f"Read {quick_label}", self._cost(quick)),
            Alternative("full", "Read all of it", self._cost(full)),
        ]
        choice = await turn.session.dialog.pick("How much should the model read?", rows, "Either can be resumed.")
        if choice is None:
            raise DocchatError("Nothing was read.")
        return full if choice == "full" else quick

    def _choices(self) -> tuple[list[Batch], list[Batch], int]:
        """Give the requests that a full and a quick reading still need, and the percent that a quick one covers."""
        chapters, done = self._material.chapters, self._done()
        allowance = min(self._room * QUICK_REQUESTS, (self._budget.per_minute or math.inf) * QUICK_MINUTES)
        everything: Reading = {chapter: chapter.part.hits for chapter in chapters}
        best = best_of(chapters, int(allowance))
        share = self._percent(done.union(*best.values()))
        full, quick = (batches(each, done, self._room, self._most_points) for each in (everything, best))
        return full, quick, share

    def _cost(self, planned: Sequence[Batch]) -> str:
        """Say how many requests and tokens a reading takes, and about how long."""
        if not planned:
            return "no more requests"
        tokens = sum(
            tokens_in(batch.hits) + TOKENS_FOR_INSTRUCTIONS + batch.points * TOKENS_FOR_A_POINT for batch in planned
        )
        minutes = len(planned) * SECONDS_FOR_A_REQUEST / 60
        if self._budget.per_minute == FREE_TOKENS_A_MINUTE:
            minutes = max(tokens / FREE_TOKENS_A_MINUTE, len(planned) / FREE_REQUESTS_A_MINUTE)
        elif self._budget.per_minute:
            minutes = max(minutes, tokens / self._budget.per_minute)
        cost = f"{count(len(planned), 'request')}, {round(tokens, -2):,} tokens"
        if self._budget.per_minute == FREE_TOKENS_A_MINUTE and tokens > FREE_TOKENS_A_DAY:
            return f"{cost}, more than a free key allows in a day"
        return f"{cost}, about {count(math.ceil(minutes), 'minute')}"

    def _done(self) -> set[Hit]:
        """Find the passages that the model has read, in this run or an earlier one."""
        done: set[Hit] = set()
        for chapter in self._material.chapters:
            read = self._notes.passages(chapter.entry)
            done.update(hit for hit in chapter.part.hits if fingerprint(hit) in read)
        return done

    def _percent(self, hits: set[Hit]) -> int:
        """Give the share of the material that some passages are, which is 100 only for all of it."""
        total = sum(chapter.part.size for chapter in self._material.chapters)
        return 100 * sum(len(hit.text) for hit in hits) // total if total else 100

    def outcome(self, job: Job) -> tuple[dict[Chapter, list[str]], str]:
        """Give each chapter's points that pass their check, and some sentences on how they were made."""
        points: dict[Chapter, dict[Place, str]] = {}
        dropped = 0
        for entry in dict.fromkeys(chapter.entry for chapter in self._material.chapters):
            for line in self._notes.said(entry).split("\n"):
                if point := self._checked_point(line, entry.path, job):
                    chapter, place, text = point
                    points.setdefault(chapter, {}).setdefault(place, text)
                elif _BULLET.match(line):
                    dropped += 1
        written = {
            chapter: [texts[place] for place in sorted(texts, key=lambda place: (place.page or 0, place.line or 0))]
            for chapter, texts in points.items()
        }
        percent = self._percent(self._done())
        method = ["The model read all of the text."]
        if percent < 100:
            method = [f"The model read {percent}% of the text; `/summarise --full` reads the rest."]
        if dropped:
            method.append(f"{count(dropped, 'point')} failed the check of quotes and figures, and went unsaid.")
        if any(chapter.sentences and chapter not in written for chapter in self._material.chapters):
            method.append("Where it made no point, the text's own sentences are quoted.")
        return written, " ".join(method)

    def _checked_point(self, line: str, path: str, job: Job) -> tuple[Chapter, Place, str] | None:
        """Give a point with its chapter and true place, if its quotes are in the file and bear out its figures."""
        from docchat.agent.check import checked  # Slow to load, and quote mode never needs it.

        text = _BULLET.sub("", line).strip()
        result = checked(self._turn.session.folder.library, Replied(text), Background(files=[path]), job)
        cited = result.citations
        if not cited or result.unsupported or any(each.status != "verified" for each in cited):
            return None
        place = cited[0].place
        chapter = chapter_at(self._material.chapters, place)
        if not chapter or place.path != path:
            return None
        return chapter, place, mark(text, lambda index, mention: write(cited[index].place))


def chapter_at(chapters: Sequence[Chapter], place: Place) -> Chapter | None:
    """Find the chapter that a quote is from: by its line or, on a page that two share, by its words.

    >>> from docchat.summaries.material import gather
    >>> chapter_at(gather(library, ".", Job()).chapters, Place("notes.md", line=3)).part.title
    'notes.md'
    """
    on_page = [
        (chapter, hit)
        for chapter in chapters
        if chapter.entry.path == place.path
        for hit in chapter.part.hits
        if hit.page == place.page and (not place.line or hit.end_line >= place.line)
    ]
    quote = " ".join((place.quote or "").split())
    with_words = [chapter for chapter, hit in on_page if quote and quote in " ".join(hit.text.split())]
    return next(iter(with_words or [chapter for chapter, _ in on_page]), None)
