"""The steps of setup, in order: a provider, its address, key and model, the proof, and saving."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from docchat.config import Settings
from docchat.errors import DocchatError, explain
from docchat.providers import registry
from docchat.providers.errors import MissingModel, RefusedKey
from docchat.providers.keys import Key, Keyring
from docchat.providers.openai_compatible import Compatible
from docchat.setup import choices, files
from docchat.setup.dialog import Alternative, Dialog
from docchat.setup.proof import prove
from docchat.setup.typed_keys import TypedKey, bare_key, find_key
from docchat.utils.dirs import home

_KEY_CHARACTERS = re.compile(r"[A-Za-z0-9_.~+/=:|-]+")


class _BackedOut(Exception):
    """The user left a step, and so returns to the list of providers."""


@dataclass
class _Trial:
    """What has been chosen so far. An address or model of None is the provider's default, and is not saved."""

    name: str
    url: str | None = None
    model: str | None = None
    new_key: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class SetUp:
    """A provider that works and has been saved, and what to tell the user about it."""

    provider: Compatible
    url: str | None
    report: str


class Wizard:
    """Leads the user from no key to a proved and saved provider. Nothing is saved before the proof.

    >>> fake.script(fake.call("ping", word="hello"))
    >>> settings = Settings(addresses={"llamacpp": fake.url})
    >>> wizard = Wizard(answers("local", "local-model"), workspace.root, settings, chat.session.keys, print)
    >>> print(run(wizard.run()).report)
    looking for local servers
    testing llama.cpp
    local-model answered and called a tool. Saved in ...
    Your questions, file names and the parts of files that the model reads go only to 127.0.0.1:..., on this machine.
    """

    def __init__(
        self, dialog: Dialog, root: Path, settings: Settings, keys: Keyring, on_progress: Callable[[str], None]
    ) -> None:
        """Keep the way to the user, and the session's folder, settings and keys."""
        if settings.provider and settings.base_url:  # That is this provider's address, wherever setup needs one.
            settings = replace(settings, addresses={**settings.addresses, settings.provider: settings.base_url})
        self._dialog, self._root, self._settings, self._keys = dialog, root, settings, keys
        self._on_progress = on_progress

    async def run(self) -> SetUp | None:
        """Offer the providers until one works or the user gives up."""
        self._keys.reload()
        problem = ""
        while name := await self._dialog.pick("Who writes the answers?", choices.provider_rows(self._keys), problem):
            try:
                return await self._finish(await self._begin(name))
            except _BackedOut:
                problem = ""
            except DocchatError as error:
                problem = str(error)
        return None

    async def run_with(self, key: TypedKey) -> SetUp | None:
        """Offer to test and save a key that was typed into the chat.

        >>> fake.script(fake.error(401, "Wrong key"), fake.error(503, "Busy"), fake.call("ping", word="hello"))
        >>> user = answers(fake.url + "/v1", "save", "sk-mended", "model", "local-model")
        >>> wizard = Wizard(user, workspace.root, Settings(), chat.session.keys, lambda doing: None)
        >>> run(wizard.run_with(find_key("DOCCHAT_API_KEY=sk-mistyped", chat.session.keys))).provider.key
        'sk-mended'
        """
        trial = _Trial(key.provider, new_key=key.value)
        try:
            if trial.name == registry.CUSTOM:
                trial.url = await self._ask_address(
                    "That looks like an API key. To save it, say which server it is for."
                )
            elif registry.route_of(trial.name, self._keys) != trial.name:
                raise DocchatError(f"OPENROUTER_API_KEY is set, so {trial.name} goes through OpenRouter with that key.")
            title = registry.declarations()[trial.name].title or "this server"
            rows = [Alternative("save", f"Test it, save it and use {title}"), Alternative("drop", "Forget it")]
            if await self._pick(f"That looks like a key for {title}.", rows, self._what_leaves(trial)) == "drop":
                return None
            return await self._finish(trial)
        except _BackedOut:
            return None

    async def _begin(self, name: str) -> _Trial:
        """Ask for what the chosen provider needs."""
        if name == choices.LOCAL:
            trial = _Trial(await self._pick_local_server())
            await self._pick_model(trial, self._what_leaves(trial))
            return trial
        trial = _Trial(name)
        if name == registry.CUSTOM:
            trial.url = await self._ask_address("Such as http://localhost:8000/v1 or https://api.mistral.ai/v1.")
        await self._settle_key(trial)
        return trial

    async def _finish(self, trial: _Trial) -> SetUp:
        """Test the choice, let the user mend what fails, and save what works."""
        while True:
            provider = self._connect(trial)
            self._on_progress(f"testing {provider.server}")
            try:
                verdict = await prove(provider)
            except DocchatError as error:
                await self._mend(trial, provider, error)
            else:
                return self._save(trial, provider, verdict)

    async def _mend(self, trial: _Trial, provider: Compatible, error: DocchatError) -> None:
        """Ask for what an error shows to be wrong, or else what to try next."""
        if isinstance(error, RefusedKey) and provider.key_name:
            await self._ask_key(trial, f"{provider.server} refused that key.")
        elif isinstance(error, RefusedKey):
            raise DocchatError(f"{provider.server} wants a key; pick Another address to give one.")
        elif isinstance(error, MissingModel):
            await self._pick_model(trial, f"{provider.server} has no chat model {provider.model}.")
        else:
            rows = [Alternative("again", "Try again"), Alternative("model", "Pick another model")]
            rows.append(Alternative("back", "Back to the providers"))
            step = await self._pick("That did not work.", rows, str(error))
            if step == "back":
                raise _BackedOut
            if step == "model":
                await self._pick_model(trial, "")

    async def _pick_local_server(self) -> str:
        """Name the one local server that is running, or have the user pick among several."""
        self._on_progress("looking for local servers")
        servers = await choices.running_servers(self._settings, self._keys)
        if len(servers) == 1:
            return servers[0].name
        return await self._pick("Which server?", [Alternative(each.name, each.server, each.url) for each in servers])

    async def _pick_model(self, trial: _Trial, note: str) -> None:
        """Have the user pick from the server's list or, where there is none, name a model."""
        provider = self._connect(trial)
        try:
            rows = [choices.model_row(model) for model in await choices.chat_models(provider)]
        except DocchatError as error:
            trial.model = await self._ask("The model's name", str(error))
            return
        if not rows:
            raise DocchatError(f"{provider.server} has no chat model; download or load one there first.")
        trial.model = await self._pick(f"Which model of {provider.server}?", rows, note)

    async def _ask_address(self, note: str) -> str:
        """Ask until the user gives an HTTP address."""
        while True:
            url = await self._ask("The server's address", note)
            if find_key(url, self._keys):
                note = "That holds a key. Give the address alone; the key is asked for next."
                continue
            try:
                registry.require_address(url)
                return url
            except DocchatError as error:
                note = str(error)

    async def _settle_key(self, trial: _Trial) -> None:
        """Offer a key that is already set, and else ask for one."""
        known = self._keys.get(self._declared(trial).key_variable)
        if not known:
            return await self._ask_key(trial)
        is_for_one_folder = known.folder not in (None, home("config"))
        remark = "and save it for every folder" if is_for_one_folder else ""
        rows = [Alternative("known", f"Use the key in {known.source}", remark), Alternative("new", "Type another key")]
        if await self._pick("Which key?", rows, self._what_leaves(trial)) == "new":
            await self._ask_key(trial)
        elif is_for_one_folder:
            trial.new_key = known.value

    async def _ask_key(self, trial: _Trial, problem: str = "") -> None:
        """Ask for a key, masked. Only another address may do without one."""
        declared = self._declared(trial)
        hint = f"Get one at {declared.key_page}" if declared.key_page else "Leave it empty if the server needs none."
        while True:
            note = "\n".join(filter(None, (problem, self._what_leaves(trial), hint)))
            typed = await self._dialog.ask(f"Your {declared.title or 'API'} key", note, is_secret=True)
            value = bare_key(typed or "")
            if typed is None or (not value and declared.key_page):
                raise _BackedOut
            if not value or _KEY_CHARACTERS.fullmatch(value):
                trial.new_key = value or None
                self._keys.hide(value)
                return
            problem = "That holds a space or another character that no key has; paste the key alone."

    def _save(self, trial: _Trial, proved: Compatible, verdict: str) -> SetUp:
        """Write the key and the choice, and build the provider that the conversation goes on with."""
        name: str | None = trial.name
        url = trial.url or self._saved_address(trial)
        # Groq is the default wherever its key is, and left unnamed it gives way to quote mode when the key is gone.
        if name == registry.CUSTOM or (name == registry.DEFAULT and not url):
            name = None
        try:
            if trial.new_key:
                files.save_key(proved.key_name, trial.new_key)
            files.save_settings({"provider": name, "model": trial.model, "base_url": url})
        except OSError as error:
            raise DocchatError(f"It works, but could not be saved in {home('config')}. {explain(error)}") from None
        lines = [f"{verdict} Saved in {home('config')}.", proved.cloud_warning or self._what_leaves(trial)]
        if trial.new_key:
            rival = registry.open_keyring(self._root)[proved.key_name]
            if rival.value != trial.new_key:
                lines.append(f"At the next start, {proved.key_name} in {rival.source} comes first; remove it there.")
            self._keys.prefer(proved.key_name, Key(trial.new_key, home("config")))
        provider = registry.connect(self._settings, self._keys, trial.name, proved.model, url)
        return SetUp(provider, url, "\n".join(lines))

    def _connect(self, trial: _Trial) -> Compatible:
        """Build the provider on trial, with a keyring of its own, so that a bad key replaces no good one."""
        keys = registry.open_keyring(self._root)
        variable = self._declared(trial).key_variable
        if trial.new_key:
            keys.prefer(variable, Key(trial.new_key))
        elif variable in self._keys:
            keys.prefer(variable, self._keys[variable])
        return registry.connect(self._settings, keys, trial.name, trial.model, self._address(trial))

    def _declared(self, trial: _Trial) -> type[Compatible]:
        """Give the declaration of the server that would get the trial's requests."""
        return registry.declarations()[registry.route_of(trial.name, self._keys)]

    def _saved_address(self, trial: _Trial) -> str | None:
        """Give the address that the settings already hold for this provider, if any."""
        return self._settings.base_url if self._settings.provider == trial.name else None

    def _address(self, trial: _Trial) -> str:
        """Give the address that the trial's requests go to."""
        route = registry.route_of(trial.name, self._keys)
        return trial.url or self._saved_address(trial) or registry.address_of(route, self._settings)

    def _what_leaves(self, trial: _Trial) -> str:
        """Say what the trial's server would be sent."""
        return choices.what_leaves(self._address(trial), registry.route_of(trial.name, self._keys) == registry.ROUTER)

    async def _pick(self, title: str, rows: list[Alternative], note: str = "") -> str:
        """Have the user pick a row, or back out."""
        if value := await self._dialog.pick(title, rows, note):
            return value
        raise _BackedOut

    async def _ask(self, title: str, note: str) -> str:
        """Have the user type a line, or back out."""
        if text := (await self._dialog.ask(title, note) or "").strip():
            return text
        raise _BackedOut
