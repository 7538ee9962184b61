"""The left pane: the folder as a tree that is listed off the UI loop and follows changes on disk."""

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import Input, Tree
from textual.widgets.tree import TreeNode

from docchat.errors import DocchatError
from docchat.folder import Folder
from docchat.ui.paths import Paths
from docchat.ui.themes import Palette, palette_of
from docchat.utils.text import one_line
from docchat.utils.threads import in_thread
from docchat.workspace import is_secret
from docchat.workspace.ignore_rules import NEVER_WALKED

PAGE = 300
POLL_SECONDS = 1.0


class Item(NamedTuple):
    """What a node stands for: a "file", a "folder", or the "more" of a long folder.

    >>> Item("src", "folder").kind
    'folder'
    """

    path: str
    kind: str


class FileTree(Tree[Item]):
    """The folder's files. A long folder is shown a page at a time, and unreadable files are marked."""

    ICON_NODE, ICON_NODE_EXPANDED = "▸ ", "▾ "
    BINDINGS = [
        Binding("ctrl+o", "view", show=False),
        Binding("right", "expand", show=False),
        Binding("left", "collapse", show=False),
    ]

    @dataclass
    class Chosen(Message):
        """The user chose a file: to add to the chat, or only to view."""

        path: str
        is_for_viewer: bool

    def __init__(self, folder: Folder) -> None:
        """Start with nothing listed."""
        super().__init__("", Item("", "folder"), id="tree")
        self._folder, self._palette = folder, Palette()
        self._unreadable: dict[str, str] = {}
        self._stamps: dict[str, tuple[int, int]] = {}
        self._pages: dict[str, int] = {}
        self._is_filtered = self._is_listing = False
        self.show_root, self.guide_depth, self.show_guides = False, 2, False

    def on_mount(self) -> None:
        """List the top folder, and keep looking for changes."""
        self._palette = palette_of(self.app)
        self.app.theme_changed_signal.subscribe(self, self._recolour)
        self.call_after_refresh(self.root.expand)
        self.set_interval(POLL_SECONDS, self.follow_disk)

    def _recolour(self, theme: object = None) -> None:
        """Draw the labels again."""
        self._palette = palette_of(self.app)
        self._invalidate()

    def render_label(self, node: TreeNode[Item], base_style: Style, style: Style) -> Text:
        """Draw a name, shortened to the pane, with a mark if its file cannot be read."""
        path, kind = node.data or Item("", "")
        reason = kind == "file" and (self._unreadable.get(path) or is_secret(path) and "secret")
        is_quiet = reason or kind == "more" or path.rpartition("/")[2].startswith(".")
        colour = self._palette.muted if is_quiet else self._palette.primary if kind == "folder" else None
        label = super().render_label(node, base_style, base_style + colour)
        if kind != "folder":
            label = Text.assemble(("⊘ ", self._palette.warning) if reason else "  ", label)
        if reason:
            label.append(f" {reason}", self._palette.warning)
        room = self.size.width - 1 - (0 if self._is_filtered else 2 * path.count("/"))
        label.truncate(max(8, room), overflow="ellipsis")
        label.stylize(
            style if node is self.cursor_node and self.has_focus else style.without_color + Style(meta=style.meta)
        )
        return label

    def get_label_width(self, node: TreeNode[Item]) -> int:
        """Spare Textual drawing every label to measure it: they are cut to the pane, which never scrolls sideways."""
        return 1

    def on_resize(self) -> None:
        """Shorten the labels afresh."""
        self._invalidate()

    def follow_disk(self) -> None:
        """List again each open folder that has changed."""
        if not self._is_listing and not self._is_filtered:
            self._is_listing = True
            self.run_worker(self._follow(), group="tree")

    async def mark_unreadable(self) -> None:
        """Mark the files that are now known to be unreadable."""
        with suppress(DocchatError, OSError):
            if (found := await in_thread(lambda: self._folder.library.unreadable())) != self._unreadable:
                self._unreadable = found
                self._recolour()

    def show_only(self, paths: list[str] | None) -> None:
        """Show a flat list of paths, or with None the tree again."""
        self._is_filtered, self._stamps = paths is not None, {}
        self.root.remove_children()
        for path in paths or ():
            folder, _, name = path.rpartition("/")
            self.root.add_leaf(Text.assemble(one_line(name), (f" {one_line(folder)}", "dim")), Item(path, "file"))
        if paths == []:
            self.root.add_leaf(Text("No file matches", "dim"))
        self.cursor_line = 0
        self.follow_disk()

    async def _follow(self) -> None:
        """Bring the open folders up to date, until none is left to do."""
        while not self._is_filtered:
            nodes, pending = {}, [self.root]
            while pending:
                node = pending.pop()
                if node.data and node.is_expanded:
                    nodes[node.data.path] = node
                    pending += node.children
            changed = await in_thread(self._list_changed, list(nodes))
            if not changed or self._is_filtered:
                break
            for path in sorted(changed, reverse=True):
                self._fill(nodes[path], changed[path])
        self._is_listing = False

    def _list_changed(self, paths: list[str]) -> dict[str, list[tuple[str, Item]]]:
        """List those folders that have changed, folders first; this runs in a thread."""
        workspace, changed = self._folder.workspace, {}
        for path in paths:
            with suppress(DocchatError, OSError):
                shown = self._pages.get(path, 1) * PAGE
                stamp = (os.stat(workspace.root / path).st_mtime_ns, shown)
                if self._stamps.get(path) != stamp:
                    self._stamps[path], prefix = stamp, f"{path}/" if path else ""
                    children = sorted(
                        (not is_folder, name.startswith("."), name.casefold(), name)
                        for name, is_folder in workspace.children(path)
                        if name not in NEVER_WALKED
                    )
                    changed[path] = [
                        (name, Item(prefix + name, "file" if is_file else "folder"))
                        for is_file, _, _, name in children[:shown]
                    ]
                    if len(children) > shown:
                        changed[path].append((f"… {len(children) - shown:,} more", Item(f"{prefix}…", "more")))
        return changed

    def _fill(self, node: TreeNode[Item], rows: list[tuple[str, Item]]) -> None:
        """Make a node's children match the rows, keeping those that are open."""
        wanted = {item for _, item in rows if item.kind != "more"}
        for child in [child for child in node.children if child.data not in wanted]:
            child.remove()
        kept = {child.data for child in node.children}
        for index, (name, item) in enumerate(rows):
            if item not in kept:
                self._stamps.pop(item.path, None)
                node.add(
                    Text(one_line(name)),
                    item,
                    allow_expand=item.kind == "folder",
                    before=index if index < len(node.children) else None,
                )
        if self.cursor_line < 0:
            self.cursor_line = 0

    def on_tree_node_expanded(self, event: Tree.NodeExpanded[Item]) -> None:
        """List a folder as it opens."""
        self.follow_disk()

    def on_tree_node_selected(self, event: Tree.NodeSelected[Item]) -> None:
        """Choose a file, or show another page of a folder."""
        if event.node.data and event.node.data.kind == "more":
            folder = event.node.data.path.rpartition("/")[0]
            self._pages[folder] = self._pages.get(folder, 1) + 1
            self.follow_disk()
        elif event.node.data and event.node.data.kind == "file":
            self.post_message(self.Chosen(event.node.data.path, is_for_viewer=False))

    def action_view(self) -> None:
        """Open the file under the cursor in the viewer."""
        if self.cursor_node and self.cursor_node.data and self.cursor_node.data.kind == "file":
            self.post_message(self.Chosen(self.cursor_node.data.path, is_for_viewer=True))

    def action_expand(self) -> None:
        """Open the folder under the cursor."""
        if self.cursor_node and self.cursor_node.allow_expand:
            self.cursor_node.expand()

    def action_collapse(self) -> None:
        """Close the folder under the cursor, else go up to its own."""
        if self.cursor_node and self.cursor_node.is_expanded:
            self.cursor_node.collapse()
        elif self.cursor_node and self.cursor_node.parent is not self.root:
            self.action_cursor_parent()


class FilesPane(Vertical):
    """The tree, with a box that filters it by a few letters of a path."""

    BINDINGS = [Binding("escape", "end_filter", show=False), Binding("down", "to_tree", show=False)]

    def __init__(self, folder: Folder, paths: Paths) -> None:
        """Keep the tree, and where matches come from."""
        super().__init__(id="files")
        self.file_tree, self._paths = FileTree(folder), paths
        self._box: Input | None = None
        self.border_title = "Files"

    def compose(self) -> ComposeResult:
        """Start with the tree alone."""
        yield self.file_tree

    @property
    def is_filtering(self) -> bool:
        """Whether the filter box is showing."""
        return self._box is not None

    def check_action(self, action: str, parameters: tuple[Any, ...]) -> bool:
        """Leave Esc to the app unless there is a filter to end."""
        return action != "end_filter" or self.is_filtering

    async def action_filter(self) -> None:
        """Show the filter box."""
        if not self._box:
            self._box = Input(placeholder="Filter", compact=True)
            await self.mount(self._box, before=0)
        self.screen.set_focus(self._box)

    def action_end_filter(self) -> None:
        """Remove the box and show the whole tree."""
        self.workers.cancel_group(self, "filter")
        self.file_tree.show_only(None)
        self.file_tree.focus()
        if self._box:
            self._box.remove()
            self._box = None

    def action_to_tree(self) -> None:
        """Go from the box to the matches."""
        self.file_tree.focus()

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        """Choose the best match, though the list may not show it yet."""
        for path in await self._paths.matching(event.value, 1):
            self.post_message(FileTree.Chosen(path, is_for_viewer=False))

    def on_input_changed(self, event: Input.Changed) -> None:
        """Show the paths that match."""

        async def narrow() -> None:
            """Match off the UI loop."""
            self.file_tree.show_only(await self._paths.matching(event.value, PAGE) if event.value else None)

        self.run_worker(narrow(), group="filter", exclusive=True)
