"""A list whose options change between a frame and a click on it."""

import pytest
from rich.style import Style
from textual import events
from textual.app import App

from docchat.ui.widgets.choices import Choices


@pytest.mark.parametrize("row, highlighted", [(1, 1), (5, 0)])
async def test_a_click_on_a_row_that_has_gone_is_ignored(row, highlighted):
    """One on a row that is there chooses it."""
    app, choices = App(), Choices("one", "two")
    async with app.run_test() as pilot:
        await app.mount(choices)
        choices.highlighted = 0
        choices.post_message(
            events.Click(choices, 0, 0, 0, 0, 1, False, False, False, style=Style(meta={"option": row}))
        )
        await pilot.pause()
        assert choices.highlighted == highlighted
