"""What every tree shares: paths, symbolic links, limits, and the fence around the repository."""

import posixpath
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from claude_lint.errors import LintError, UnreadableError
from claude_lint.source import Source

MAX_FILE_BYTES = 4 * 1024 * 1024  # the client's own limit for a memory file
MAX_FILE_LINES = 100_000
MAX_TOTAL_BYTES = 64 * 1024 * 1024
MAX_LINK_HOPS = 40
MAX_FOLDER_DEPTH = 64


class Kind(StrEnum):
    FILE = "file"
    FOLDER = "folder"
    LINK = "link"
    OTHER = "other"


Listings = dict[str, dict[str, Kind]]


def listings_of(kinds: Iterable[tuple[str, Kind]]) -> Listings:
    """Turn a flat list of paths into the listing of each folder."""
    listings: Listings = defaultdict(dict)
    for path, kind in kinds:
        while path != ".":
            folder, _, name = path.rpartition("/")
            folder = folder or "."
            is_known = folder in listings
            listings[folder][name] = kind
            path, kind = "." if is_known else folder, Kind.FOLDER
    return dict(listings)


class Inventory(NamedTuple):
    files: Sequence[str]
    """What git tracks or would track."""
    ignored: frozenset[str] = frozenset()
    """Gitignored files, and the tops of gitignored folders."""
    hollow: frozenset[str] = frozenset()
    """Folders that are not ignored, but hold only what is."""
    absent: frozenset[str] = frozenset()
    """What the project has and this clone cannot read: submodules that are not checked out, and unfetched files."""


class Home(NamedTuple):
    """The user's own files, by absolute path."""

    path: str
    config_override: str = ""
    """The folder that stands in for `~/.claude`, if the environment names one."""
    cache: str = ""
    """Where the linter keeps what it knows for this user alone."""
    project_name: str = ""
    """The name that the environment gives to every project's folder under `projects`."""

    @property
    def config(self) -> str:
        return self.config_override or posixpath.join(self.path, ".claude")

    @property
    def state_file(self) -> str:
        return posixpath.join(self.config_override or self.path, ".claude.json")


class Tree(ABC):
    """Paths use `/`. They are relative to the repository root, which is ".", or absolute outside it.

    Without a `home`, whatever lies outside the repository, or in `.git`, does not exist.
    """

    def __init__(self, root: str, home: Home | None = None) -> None:
        self.root = root
        self.home = home
        self.unlistable: dict[str, str] = {}
        """The folders that were looked into and could not be listed, each with the reason."""
        self._prefix = root.rstrip("/") + "/"
        self._listings: dict[str, Mapping[str, Kind]] = {}
        self._followed: dict[str, str | None] = {".": "."}
        self._sources: dict[str, Source] = {}
        self._bytes_read = 0

    # What a kind of tree supplies. The paths that these receive pass through no link.

    @abstractmethod
    def list_folder(self, real: str) -> Mapping[str, Kind]:
        """Raises UnreadableError."""

    @abstractmethod
    def read_link(self, real: str) -> str: ...

    @abstractmethod
    def read_bytes(self, real: str) -> bytes:
        """At most one byte more than MAX_FILE_BYTES. Raises UnreadableError."""

    @abstractmethod
    def has_execute_bit(self, real: str) -> bool: ...

    @abstractmethod
    def take_inventory(self) -> Inventory: ...

    def matches_ignore_rules(self, real: str) -> bool:
        return False

    def is_stored_with_lf(self, real: str) -> bool:
        """Whether git's index has the file without CRLF, whatever the checkout made of it."""
        return False

    # Paths

    def absolute(self, path: str) -> str:
        return posixpath.normpath(path if self.is_outside(path) else self._prefix + path)

    def join(self, folder: str, path: str) -> str:
        """Join and normalise by name alone. `path` may be absolute."""
        whole = self.absolute(path if self.is_outside(path) else f"{folder.rstrip('/')}/{path}")
        return "." if whole == self.root else whole.removeprefix(self._prefix)

    def parent(self, path: str) -> str:
        if path == "." or self.is_outside(path):
            return self.join(".", posixpath.dirname(self.absolute(path)) or self.absolute(path))
        return path.rpartition("/")[0] or "."

    def relative(self, path: str, folder: str) -> str | None:
        """The rest of `path` below `folder`, or None if it lies elsewhere."""
        if folder == ".":
            return None if self.is_outside(path) else path
        whole, base = self.absolute(path), self.absolute(folder).rstrip("/")
        if whole == base:
            return "."
        return whole[len(base) + 1 :] if whole.startswith(base + "/") else None

    def way(self, folder: str, path: str) -> str:
        """From `folder` to `path`, through `..` if need be."""
        return posixpath.relpath(self.absolute(path), self.absolute(folder))

    @staticmethod
    def is_outside(path: str) -> bool:
        return path.startswith("/") or (path[1:3] in (":/", ":") and path[0].isalpha())

    def label(self, path: str) -> str:
        """A name for the path that does not depend on where the checkout or the home directory is."""
        if not self.is_outside(path):
            return path
        in_home = self.relative(path, self.home.path) if self.home else None
        return f"~/{in_home}" if in_home else posixpath.relpath(path, self.root)

    # Looking things up

    def resolve(self, path: str) -> str | None:
        """The real path, or None if nothing is there that may be read."""
        real = self._follow(path, 0)
        return None if real is None or self._is_fenced_off(real) else real

    def expand_home(self, path: str) -> str:
        """For a path that starts with `~/`. Without a home it leads outside, to nothing."""
        return self.join(self.home.path if self.home else "/~", path.removeprefix("~/"))

    def leads_outside(self, path: str) -> bool:
        """Whether the path, or a link on its way, leaves the repository."""
        real = self._follow(path, 0)
        return real is not None and self.is_outside(real)

    def kind(self, path: str) -> Kind | None:
        """What the path is, once links are followed."""
        real = self.resolve(path)
        return None if real is None else self._own_kind(real)

    def is_file(self, path: str) -> bool:
        return self.kind(path) is Kind.FILE

    def is_folder(self, path: str) -> bool:
        return self.kind(path) is Kind.FOLDER

    def is_executable(self, path: str) -> bool:
        real = self.resolve(path)
        return real is not None and self.has_execute_bit(real)

    def names(self, folder: str) -> list[str]:
        real = self.resolve(folder)
        return sorted(self._listing(real)) if real and self._own_kind(real) is Kind.FOLDER else []

    def walk(self, folder: str) -> Iterator[str]:
        """Everything below a folder that is not itself a folder. Links are followed, each folder once."""
        seen: set[str | None] = set()

        def descend(current: str, depth: int) -> Iterator[str]:
            seen.add(self.resolve(current))
            for name in self.names(current):
                path = self.join(current, name)
                if not self.is_folder(path):
                    yield path
                elif depth < MAX_FOLDER_DEPTH and self.resolve(path) not in seen:
                    yield from descend(path, depth + 1)

        return descend(folder, 0)

    def source(self, path: str) -> Source:
        """The file's text, under its real path. Raises UnreadableError."""
        real = self.resolve(path)
        if real is None or self._own_kind(real) is not Kind.FILE:
            raise UnreadableError("is not a regular file")
        if real not in self._sources:
            data = self.read_bytes(real)
            if len(data) > MAX_FILE_BYTES:
                raise UnreadableError("is larger than the limit of 4 MiB")
            if max(data.count(b"\n"), data.count(b"\r")) > MAX_FILE_LINES:
                raise UnreadableError(f"is longer than the limit of {MAX_FILE_LINES:,} lines")
            self._bytes_read += len(data)
            if self._bytes_read > MAX_TOTAL_BYTES:
                raise LintError("the configuration and what it names are larger than the limit of 64 MiB")
            self._sources[real] = Source.decode(real, data)
        return self._sources[real]

    @cached_property
    def inventory(self) -> Inventory:
        return self.take_inventory()

    def is_personal(self, path: str) -> bool:
        """Whether a colleague's checkout would lack the file: it is gitignored, or outside."""
        return self.is_outside(path) or self._lies_in(path, self.inventory.ignored)

    def is_absent(self, path: str) -> bool:
        """Whether the path leads to where this clone cannot see, so that a file may well be there."""
        real = self._destination(path)
        return self._lies_in(real, self.inventory.absent) or self._lies_in(real, self.unlistable)

    def would_ignore(self, path: str) -> bool:
        """Whether a file that is not there would stay out of a commit, or may be in one that this clone cannot see."""
        real = self._destination(path)
        return any(map(self.is_personal, (path, real))) or self.is_absent(path) or self.matches_ignore_rules(real)

    def head(self) -> str:
        """The commit that the files grew from, or "" outside git. Whatever reads history starts here."""
        return ""

    def _is_fenced_off(self, real: str) -> bool:
        # CI checkouts keep credentials in .git, and `cost --text` prints what a file imports.
        return self.home is None and (self.is_outside(real) or "/.git/" in f"/{real}/")

    def _lies_in(self, path: str, places: Collection[str]) -> bool:
        while places and path not in places and path != "." and not self.is_outside(path):
            path = self.parent(path)
        return path in places

    def _destination(self, path: str) -> str:
        """The real path, of a file that need not exist."""
        for _ in range(MAX_LINK_HOPS):
            missing: list[str] = []
            while (real := self._follow(path, 0)) is None:
                missing.insert(0, posixpath.basename(path))
                path = self.parent(path)
            first = self.join(real, missing[0]) if missing else real
            if not (missing and self.is_folder(real) and self._own_kind(first) is Kind.LINK):
                return self.join(real, "/".join(missing))
            path = self.join(real, "/".join([self.read_link(first), *missing[1:]]))
        return path

    def _listing(self, real: str) -> Mapping[str, Kind]:
        if real not in self._listings:
            try:
                self._listings[real] = self.list_folder(real)
            except UnreadableError as error:
                self._listings[real], self.unlistable[real] = {}, str(error)
        return self._listings[real]

    def _own_kind(self, real: str) -> Kind | None:
        folder = self.parent(real)
        if real in (".", folder) or (self.is_outside(real) and self.relative(".", real)):
            return Kind.FOLDER
        return self._listing(folder).get(real.rpartition("/")[2])

    def _follow(self, path: str, hops: int) -> str | None:
        """Follow links by hand, so that nothing past the fence is even looked at."""
        if path not in self._followed:
            if hops > MAX_LINK_HOPS or path.count("/") > MAX_FOLDER_DEPTH:
                return None
            self._followed[path] = self._follow_last_step(path, hops)
        return self._followed[path]

    def _follow_last_step(self, path: str, hops: int) -> str | None:
        if self.parent(path) == path:
            return path
        folder = self._follow(self.parent(path), hops)
        if folder is None:
            return None
        real = self.join(folder, posixpath.basename(path))
        if self._is_fenced_off(real):
            return real
        kind = self._own_kind(real)
        if kind is Kind.LINK:
            return self._follow(self.join(folder, self.read_link(real)), hops + 1)
        return None if kind is None else real
