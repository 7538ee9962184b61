"""The folder as a tree that is listed off the UI loop and follows changes on disk."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.widgets import Tree
from textual.widgets.tree import TreeNode

from docchat.errors import DocchatError
from docchat.folder import Folder
from docchat.ui.messages import SendAsked, command_for
from docchat.ui.themes import Palette, palette_of
from docchat.ui.work import run_latest
from docchat.utils.text import one_line
from docchat.utils.threads import in_thread
from docchat.workspace import is_secret
from docchat.workspace.ignore_rules import NEVER_WALKED

PAGE = 300
POLL_SECONDS = 1.0
INDENT = 2
SHORTEST_LABEL = 8


def add_to_chat(path: str) -> SendAsked:
    """Ask for a file to be read into the conversation.

    >>> add_to_chat("notes.md").text, add_to_chat("scan.PNG").text
    ('/cat notes.md', '/load_image scan.PNG')
    """
    from docchat.documents.images import SUFFIXES  # The first screen needs nothing of documents.

    return command_for("load_image" if path.lower().endswith(SUFFIXES) else "cat", path)


class TreeItem(NamedTuple):
    """What a node stands for: a "file", a "folder", or the "more" of a long folder.

    >>> TreeItem("src", "folder").kind
    'folder'
    """

    path: str
    kind: str


class FileTree(Tree[TreeItem]):
    """The folder's files. A long folder is shown a page at a time. Unreadable files and cited ones are marked."""

    ICON_NODE, ICON_NODE_EXPANDED = "▸ ", "▾ "
    BINDINGS = [
        Binding("ctrl+o", "view", show=False),
        Binding("right", "expand", show=False),
        Binding("left", "collapse", show=False),
    ]

    def __init__(self, folder: Folder) -> None:
        """Start with nothing listed."""
        super().__init__(Text(), TreeItem("", "folder"), id="tree")  # A str would load rich's megabyte of emoji.
        self._folder, self._palette = folder, Palette()
        self._unreadable: dict[str, str] = {}
        self._cited: set[str] = set()
        self._to_open: set[str] = set()
        self._first_cited = ""
        self._stamps: dict[str, tuple[int, int]] = {}
        self._pages: dict[str, int] = {}
        self._is_filtered = self._is_listing = False
        self.show_root, self.guide_depth, self.show_guides = False, INDENT, False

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

    def render_label(self, node: TreeNode[TreeItem], base_style: Style, style: Style) -> Text:
        """Draw a name, shortened to the pane, with a mark if its file was cited or cannot be read."""
        item, palette = node.data or TreeItem("", ""), self._palette
        reason = self._why_unread(item)
        label = super().render_label(node, base_style, base_style + self._colour_of(item))
        if reason:
            label = Text.assemble(("⊘ ", palette.warning), label, (f" {reason}", palette.warning))
        elif item.kind != "folder":
            label = Text.assemble(("● " if item.path in self._cited else "  ", palette.accent), label)
        # A closed folder carries the mark of the files inside it.
        mark = " ●" if item.kind == "folder" and item.path in self._cited and not node.is_expanded else ""
        indent = 0 if self._is_filtered else INDENT * item.path.count("/")
        room = self.size.width - self.scrollbar_size_vertical - indent - len(mark)
        label.truncate(max(SHORTEST_LABEL, room), overflow="ellipsis")
        label.append(mark, palette.accent)
        if node is not self.cursor_node or not self.has_focus:
            style = style.without_color + Style(meta=style.meta)
        label.stylize(style)
        return label

    def _why_unread(self, item: TreeItem) -> str:
        """Give the word for why a file cannot be read, if it cannot."""
        if item.kind != "file":
            return ""
        return self._unreadable.get(item.path) or ("secret" if is_secret(item.path) else "")

    def _colour_of(self, item: TreeItem) -> Style | None:
        """Choose a name's colour."""
        if item.kind == "file" and item.path in self._cited:
            return self._palette.accent
        if self._why_unread(item) or item.kind == "more" or item.path.rpartition("/")[2].startswith("."):
            return self._palette.muted
        return self._palette.primary if item.kind == "folder" else None

    def get_label_width(self, node: TreeNode[TreeItem]) -> int:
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

    def mark_cited(self, paths: Sequence[str]) -> None:
        """Mark these files, and the folders that they are in, in place of the last, and bring the first into sight."""
        self._cited = {str(each) for path in map(PurePosixPath, paths) for each in (path, *path.parents)}
        # The tree must not move under someone who is using it.
        self._to_open = set() if self.has_focus else set(self._cited)
        self._first_cited = paths[0] if paths and not self.has_focus else ""
        self._open_cited(self.root)
        self._invalidate()

    def _open_cited(self, node: TreeNode[TreeItem]) -> None:
        """Open the folders under a node that hold cited files. Those not yet listed follow when they are."""
        for child in node.children:
            if child.data and child.data.path == self._first_cited:
                self._first_cited = ""
                self.call_after_refresh(self.scroll_to_node, child, animate=False)
            elif child.data and child.allow_expand and child.data.path in self._to_open:
                self._to_open.remove(child.data.path)
                child.expand()
                self._open_cited(child)

    def mark_unreadable(self) -> None:
        """Mark the files that are now known to be unreadable."""
        run_latest(self, "unreadable", self._find_unreadable)

    async def _find_unreadable(self) -> None:
        """Ask the library, off the UI loop."""
        with suppress(DocchatError, OSError):
            if (found := await in_thread(lambda: self._folder.library.unreadable())) != self._unreadable:
                self._unreadable = found
                self._recolour()

    def show_only(self, paths: list[str] | None) -> None:
        """Show a flat list of paths, or with None the tree again."""
        self._is_filtered, self._stamps = paths is not None, {}
        self.root.remove_children()
        for path in paths or []:
            folder, _, name = path.rpartition("/")
            self.root.add_leaf(Text.assemble(one_line(name), (f" {one_line(folder)}", "dim")), TreeItem(path, "file"))
        if paths == []:
            self.root.add_leaf(Text("No file matches", "dim"))
        self.cursor_line = 0
        self.follow_disk()

    async def _follow(self) -> None:
        """Bring the open folders up to date, until none is left to do."""
        try:
            while not self._is_filtered:
                nodes = self._open_folders()
                changed = await in_thread(self._list_changed, list(nodes))
                if not changed or self._is_filtered:
                    break
                if self._open_folders() != nodes:
                    # The tree was filtered or folded meanwhile, so these nodes may be gone.
                    self._stamps = {}
                    continue
                # Inner folders first, since filling an outer one may remove them.
                for path in sorted(changed, reverse=True):
                    self._fill(nodes[path], changed[path])
        finally:
            self._is_listing = False

    def _open_folders(self) -> dict[str, TreeNode[TreeItem]]:
        """Give the node of each open folder, by its path."""
        nodes, pending = {}, [self.root]
        while pending:
            node = pending.pop()
            if node.data and node.is_expanded:
                nodes[node.data.path] = node
                pending += node.children
        return nodes

    def _list_changed(self, paths: list[str]) -> dict[str, list[tuple[str, TreeItem]]]:
        """List those folders that have changed; this runs in a thread."""
        changed = {}
        for path in paths:
            with suppress(DocchatError, OSError):
                shown = self._pages.get(path, 1) * PAGE
                stamp = (os.stat(self._folder.workspace.root / path).st_mtime_ns, shown)
                if self._stamps.get(path) != stamp:
                    self._stamps[path] = stamp
                    changed[path] = self._rows(path, shown)
        return changed

    def _rows(self, path: str, shown: int) -> list[tuple[str, TreeItem]]:
        """Give the label and item of a folder's first entries: folders before files, and dot names last."""
        prefix = f"{path}/" if path else ""
        children = sorted(
            (not is_folder, name.startswith("."), name.casefold(), name)
            for name, is_folder in self._folder.workspace.children(path)
            if name not in NEVER_WALKED
        )
        rows = [
            (name, TreeItem(prefix + name, "file" if is_file else "folder")) for is_file, *_, name in children[:shown]
        ]
        if len(children) > shown:
            rows.append((f"… {len(children) - shown:,} more", TreeItem(f"{prefix}…", "more")))
        return rows

    def _fill(self, node: TreeNode[TreeItem], rows: list[tuple[str, TreeItem]]) -> None:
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
        self._open_cited(node)
        if self.cursor_line < 0:
            self.cursor_line = 0

    def on_click(self, event: events.Click) -> None:
        """Take a double click as one: the second would read a file again, or close the folder just opened."""
        if event.chain > 1:
            event.prevent_default().stop()

    def on_tree_node_expanded(self, event: Tree.NodeExpanded[TreeItem]) -> None:
        """List a folder as it opens."""
        self.follow_disk()

    def on_tree_node_selected(self, event: Tree.NodeSelected[TreeItem]) -> None:
        """Choose a file, or show another page of a folder."""
        if event.node.data and event.node.data.kind == "more":
            folder = event.node.data.path.rpartition("/")[0]
            self._pages[folder] = self._pages.get(folder, 1) + 1
            self.follow_disk()
        elif event.node.data and event.node.data.kind == "file":
            self.post_message(add_to_chat(event.node.data.path))

    def action_view(self) -> None:
        """Open the file under the cursor in the viewer."""
        if self.cursor_node and self.cursor_node.data and self.cursor_node.data.kind == "file":
            self.post_message(command_for("open", self.cursor_node.data.path))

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
