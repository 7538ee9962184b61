"""The part of the chat log that adds a command's output: text, tables, rows and a script's stream."""

from contextlib import suppress
from dataclasses import replace

from docchat.documents.endings import is_sheet
from docchat.errors import DocchatError
from docchat.folder import Folder
from docchat.places import Place
from docchat.ui.latest import Latest
from docchat.ui.messages import Printout
from docchat.ui.render.output_blocks import SHOWN_LINES, PrintedBlock
from docchat.ui.widgets.block_view import BlockView
from docchat.utils.threads import in_thread

STREAM_LINES_A_BLOCK = 50
WHOLE_ROWS = 300
FEWEST_ROWS, MOST_ROWS = 8, 40
ROWS_ROUND_OUTPUT = 5
"""The command, the line that opens the rest, and the gaps, which should be in sight with an output."""


class OutputLog(BlockView):
    """Chooses the blocks for each kind of output, and notes the latest for Ctrl+O. Tables load at their first use."""

    def __init__(self, folder: Folder) -> None:
        """Start empty, at the bottom."""
        super().__init__(id="log", follows=True)
        self._folder = folder
        self.latest = Latest()
        self._is_replaying = False

    def _print_text(self, printout: Printout) -> None:
        """Add an output's first lines. A sheet's become a grid, unless a saved conversation is being shown."""
        output = printout.output
        block = PrintedBlock(printout, WHOLE_ROWS if output.style == "findings" else self._fitting_rows())
        self.add(block)
        if output.source and is_sheet(output.source.path) and not (output.source.line or self._is_replaying):
            self.run_worker(self._show_as_grid(block, output.source), group="sheets")
        self.latest.note_output(printout)

    def _print_row(self, printout: Printout) -> None:
        """Add a row of /each or /review. The heading is drawn with the first."""
        from docchat.ui.render.answer_rows import AnswerRow

        self.latest.note_row(printout)
        heading, *rows = self.latest.rows
        if rows:
            self.add(AnswerRow(heading.cells, rows[-1], len(rows) - 1))

    def _print_tables(self, printout: Printout) -> None:
        """Add a query's result, or the list of columns of each of a file's tables."""
        from docchat.ui.render.grid import ResultRows
        from docchat.ui.render.table_blocks import TableBlock

        tables = printout.output.tables
        for table in tables:
            has_hint = table is tables[-1]
            self.add(TableBlock(ResultRows(table), printout, self._fitting_rows(), table, table.title, has_hint))
        self.latest.note_output(printout)

    async def _show_as_grid(self, block: PrintedBlock, place: Place) -> None:
        """Read the start of a sheet off the UI loop, and put it in place of its lines."""
        from docchat.ui.render.sheet import start_of_sheet
        from docchat.ui.render.table_blocks import TableBlock

        with suppress(DocchatError, OSError):
            rows = await in_thread(start_of_sheet, self._folder.library, place)
            if rows and block in self.blocks:
                grid = TableBlock(rows, place, block.rows, title=rows.title)
                grid.height, self.blocks[self.blocks.index(block)] = block.height, grid
                self.changed()

    def _fitting_rows(self) -> int:
        """Say how many rows of an output to show."""
        if not self.size.height:
            return SHOWN_LINES
        return max(FEWEST_ROWS, min(MOST_ROWS, self.size.height - ROWS_ROUND_OUTPUT))

    def _print_stream(self, printout: Printout, last: PrintedBlock | None) -> None:
        """Add a running script's lines. They fill up the block above first, so that there are few blocks."""
        lines = printout.output.text.split("\n")

        def holding(some: list[str]) -> Printout:
            """Give the printout with just these lines."""
            return replace(printout, output=replace(printout.output, text="\n".join(some)))

        if last and last.printout.output.style == printout.output.style:
            lines = [*last.printout.output.text.split("\n"), *lines]
            last.printout, lines = holding(lines[:STREAM_LINES_A_BLOCK]), lines[STREAM_LINES_A_BLOCK:]
            self.changed(last)
        for at in range(0, len(lines), STREAM_LINES_A_BLOCK):
            part = holding(lines[at : at + STREAM_LINES_A_BLOCK])
            self.add(PrintedBlock(part, WHOLE_ROWS, has_gap=not (at or last)))
