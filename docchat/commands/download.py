"""/download: the user's leave to fetch the large local models."""

from docchat.agent.turn import Turn
from docchat.commands.base import Command
from docchat.errors import DocchatError
from docchat.models.catalogue import EXTRA_MODULES, are_wanted, missing
from docchat.utils.extras import require_extra


async def download(turn: Turn, rest: str) -> None:
    """Fetch every model that is missing: in the background if there is one, so that questions can go on.

    >>> chat.send_message("/download")
    'The local models are turned off by DOCCHAT_SEMANTIC=0.'
    >>> use_models(); chat.send_message("/download")
    'All the local models are on this machine.'
    """
    from docchat.search.provision import fetch

    require_extra("semantic", *EXTRA_MODULES)
    if not are_wanted():
        raise DocchatError("The local models are turned off by DOCCHAT_SEMANTIC=0.")
    models = missing(turn.session.settings.search_model)
    if models and turn.session.folder.index.fetch_in_background():
        turn.show("The download goes on in the background, and you can ask questions meanwhile.")
        return
    for failure in await turn.blocking(lambda job: fetch(models, job, job.progress)):
        raise DocchatError(failure)
    turn.show("All the local models are on this machine.")


COMMAND = Command("download", "", "Fetch the local models that answer with no key.", download, is_saved=False)
