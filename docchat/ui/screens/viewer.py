"""The viewer as a screen of its own, for a hit that is opened from the pager."""

from textual.app import ComposeResult
from textual.binding import Binding

from docchat.agent.session import Session
from docchat.places import Citation, Place
from docchat.ui.screens.modal import Modal
from docchat.ui.widgets.viewer import Viewer


class ViewerScreen(Modal[None]):
    """Holds a viewer until it is closed."""

    DEFAULT_CLASSES = "full"
    BINDINGS = [Binding("f1", "app.send('/help')")]

    def __init__(self, session: Session, target: Place | Citation) -> None:
        """Have the viewer open a target once it is shown."""
        super().__init__()
        self.viewer = Viewer(session)
        self.viewer.open(target)

    def compose(self) -> ComposeResult:
        """Fill the screen."""
        yield self.viewer

    def on_viewer_closed(self) -> None:
        """Go back to the pager."""
        self.dismiss()

    def on_send_asked(self) -> None:
        """Make way for the outcome of a command."""
        self.dismiss()
