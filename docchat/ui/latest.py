"""The latest source or output of a conversation: what Ctrl+O opens."""

from dataclasses import replace

from docchat.events import Output, Replied
from docchat.places import Citation
from docchat.ui.messages import Finding, Printout, Target


class Latest:
    """Follows what the log shows.

    >>> latest = Latest(); latest.note_output(Printout("/ls", Output("notes.md"))); latest.target.title
    '/ls'
    """

    def __init__(self) -> None:
        """Start with nothing to open."""
        self.target: Target | None = None
        self.sources: list[Citation] = []
        """The distinct citations of the last answer that had any, in the order of their numbers."""
        self.rows: list[Output] = []
        """The heading and rows of the last table that came a row at a time."""

    def note_reply(self, replied: Replied) -> None:
        """Take an answer, whose first sound source is the one to open."""
        if replied.citations:
            self.sources = list(dict.fromkeys(replied.citations))
            self.target = next((each for each in self.sources if each.status != "failed"), self.sources[0])

    def forget_sources(self) -> None:
        """Drop the sources of an answer that has been replaced."""
        if self.target in self.sources:
            self.target = None
        self.sources = []

    def note_output(self, printout: Printout) -> None:
        """Take a command's output."""
        output = printout.output
        if output.style == "findings" and output.places:
            self.target = Finding(next(iter(output.places.values())))
        elif not output.image:
            self.target = output.source or printout

    def note_row(self, printout: Printout) -> None:
        """Take the heading or the next row of a table that comes a row at a time."""
        if printout.output.style == "heading":
            self.rows = []
        self.rows.append(printout.output)
        self.target = replace(printout, rows=self.rows)
