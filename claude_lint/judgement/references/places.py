"""Whether a path that instructions name is in the repository, or once was."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property

from claude_lint.caches import project_cache
from claude_lint.tree import Tree, history
from claude_lint.tree.objects import Objects

_MAX_MOVES_IN_A_ROW = 3


class Suffixes:
    """Files and their folders, by their last steps: most names are written from inside some subfolder."""

    def __init__(self, files: Iterable[str]) -> None:
        self.by_name: dict[str, list[str]] = defaultdict(list)
        self.sample: dict[str, str] = {}
        """For each path: itself, or one file below it."""
        by_name, sample = self.by_name, self.sample
        for file in files:
            path = file
            while path and path not in sample:
                sample[path] = file
                folder, _, name = path.rpartition("/")
                by_name[name].append(path)
                path = folder

    def named(self, name: str) -> list[str]:
        return self.by_name.get(name, [])

    def ending_in(self, suffix: str) -> list[str]:
        named = self.by_name.get(suffix.rpartition("/")[2])
        return [path for path in named if f"/{path}".endswith(f"/{suffix}")] if named else []


class Places:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._read = cache(Objects(tree.root).read)

    @cached_property
    def present(self) -> Suffixes:
        return Suffixes(self.tree.inventory.files)

    @cached_property
    def deletions(self) -> Mapping[str, str]:
        former = history.former_files(self.tree.root, self.tree.head())
        return {path: commit for path, commit in former.items() if path not in self.present.sample}

    @cached_property
    def past(self) -> Suffixes:
        return Suffixes(self.deletions)

    def exists(self, written: str) -> bool:
        """As the end of any path."""
        return written in self.present.sample or bool(self.present.ending_in(suffix_of(written)))

    def had(self, written: str) -> bool:
        """Whether anything with its last step was deleted."""
        return suffix_of(written).rpartition("/")[2] in self.past.by_name

    def stood_beside(self, line: str, paths: Iterable[str], former: str) -> bool:
        """Whether one of these files held the line just before `former` was deleted, so that it was true of it.

        A first commit, or a shallow clone's oldest, does not show which of the two came first.
        """
        commit = self.deletions[self.past.sample[former]]
        last = f"{commit}^" if commit else self.tree.head()
        texts = (self._read(f"{last}:{path}") or b"" for path in paths if path.isprintable())
        return bool(self._read(f"{last}^")) and any(line.encode() in text for text in texts)

    def is_in_submodule(self, path: str) -> bool:
        """Or behind a link: the inventory lists either as one file."""
        while path := path.rpartition("/")[0]:
            if self.present.sample.get(path) == path and not self.tree.is_file(path):
                return True
        return False

    def may_be_there(self, path: str) -> bool:
        """For a path that the inventory lacks."""
        # A former folder is asked about by a file that it held, which a pattern for folders matches too.
        file = self.past.sample.get(path, path)
        return bool(self.tree.kind(path)) or self.is_in_submodule(file) or self.tree.would_ignore(file)

    def successors(self, formers: Collection[str]) -> dict[str, str]:
        """Where each former file or folder is now, for those that git has seen move."""
        found: dict[str, str] = {}
        trails = {former: former for former in formers if former in self.past.sample}
        for _ in range(_MAX_MOVES_IN_A_ROW):
            moves = history.moves(self.tree.root, (self.deletions[self.past.sample[path]] for path in trails.values()))
            trails = {former: moves.get(path) or self._moved_folder(path, moves) for former, path in trails.items()}
            found |= {former: path for former, path in trails.items() if path in self.present.sample}
            trails = {
                former: path for former, path in trails.items() if former not in found and path in self.past.sample
            }
        return found

    def _moved_folder(self, folder: str, moves: Mapping[str, str]) -> str:
        """Its new path, if most of its last files went to the same one."""
        last = self.deletions[self.past.sample[folder]]
        files = [path for path, commit in self.deletions.items() if commit == last and path.startswith(f"{folder}/")]
        ends = ((moves.get(path, ""), path.removeprefix(folder)) for path in files)
        homes = Counter(new.removesuffix(end) for new, end in ends if new.endswith(end))
        return next((home for home, count in homes.items() if count * 2 > len(files)), "")


@project_cache(2)
def places_in(tree: Tree) -> Places:
    """A project and the plugins that it offers share one."""
    return Places(tree)


@project_cache(4096)
def suffix_of(written: str) -> str:
    return "/".join([step for step in written.split("/") if step not in ("", ".", "..")])
