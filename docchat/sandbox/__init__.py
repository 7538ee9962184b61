"""Running the folder's Python scripts within limits, confined by bubblewrap where that works."""

from docchat.sandbox.bubblewrap import why_unconfined
from docchat.sandbox.runner import Finished, Printed, run_script
from docchat.sandbox.tracebacks import traceback_places

__all__ = ["Finished", "Printed", "run_script", "traceback_places", "why_unconfined"]
