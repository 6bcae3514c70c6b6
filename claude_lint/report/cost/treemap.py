"""A squarified treemap layout (Bruls, Huizing and van Wijk), which keeps cells close to square."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


def lay_out(weights: Sequence[float], box: Box) -> Iterator[Box]:
    """A box for each weight, in order. Weights are positive, and largest first."""
    rest = list(weights)
    while rest:
        scale, side = box.width * box.height / sum(rest), min(box.width, box.height)
        count = 1
        while count < len(rest) and _worst(rest[: count + 1], side, scale) <= _worst(rest[:count], side, scale):
            count += 1
        row, rest = rest[:count], rest[count:]
        thickness, offset = sum(row) * scale / side, 0.0
        is_column = box.width >= box.height
        for weight in row:
            length = side * weight / sum(row)
            yield (
                Box(box.x, box.y + offset, thickness, length)
                if is_column
                else Box(box.x + offset, box.y, length, thickness)
            )
            offset += length
        if is_column:
            box = box._replace(x=box.x + thickness, width=box.width - thickness)
        else:
            box = box._replace(y=box.y + thickness, height=box.height - thickness)


def _worst(row: Sequence[float], side: float, scale: float) -> float:
    """The most stretched cell, if these were laid along one side."""
    thickness = sum(row) * scale / side
    return max(max(ratio, 1 / ratio) for ratio in (weight * scale / thickness**2 for weight in (row[0], row[-1])))
