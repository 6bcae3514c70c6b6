"""A name in instructions, and the verdict that it is stale."""

from bisect import bisect_right
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from claude_lint.syntax.markdown import Piece, pieces_of


class Form(Enum):
    PROSE = auto()
    """A word of a sentence, or of a command."""
    QUOTED = auto()
    """A whole code span, or a link's target."""
    RUN = auto()
    """What a command runs: its program, script or task."""
    DRAWN = auto()
    """A row of a drawn tree."""


class Reference(NamedTuple):
    name: str
    """A path that starts with `/` was written from some top folder, and is not the end of a longer one."""
    start: int
    end: int
    """Offsets in the body."""
    form: Form = Form.PROSE
    kind: str = "path"
    """Or `bundled` (a plugin's file), `script`, `make`, `just`, `server`, `skill`, or `name` for a likely skill."""


@dataclass
class Scene:
    """Where a document stands."""

    path: str
    body: str
    bases: tuple[str, ...]
    """The folders that its paths may start from, nearest first."""
    is_memory: bool
    """Memory describes this repository. A skill or an agent is often written for any, and so needs better evidence."""
    is_portable: bool
    """It is a plugin's, and runs in other people's projects."""
    is_for_claude: bool
    """It is memory, or a document kept beside it. Others hold plans and examples, so only git's word counts there."""

    @cached_property
    def pieces(self) -> list[Piece]:
        return pieces_of(self.body)

    def piece_at(self, offset: int) -> Piece:
        return self.pieces[bisect_right(self.pieces, offset, key=lambda piece: piece.start) - 1]

    def is_code(self, offset: int) -> bool:
        is_in_span = self.body[max(0, offset - 2_000) : offset].rpartition("\n")[2].count("`") % 2
        return bool(is_in_span) or self.piece_at(offset).language is not None


class Stale(NamedTuple):
    reference: Reference
    path: str = ""
    """Where it was or should be, for what has a file or folder of its own."""
    was_there: bool = False
    similar: str = ""
    """A name that exists, and may be the one that is meant."""
    is_doubtful: bool = False
    """It may be an example, or a harmless slip."""
    is_pointer: bool = False
    """Memory tells Claude to read it."""
