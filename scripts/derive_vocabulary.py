"""Derive the two vocabulary files, and the counts that the tests compare with, from ctok.

Run it on Python 3.12 or later with ctok installed: python scripts/derive_vocabulary.py
"""

import json
import re
from importlib import import_module
from importlib.resources import files
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MARKS = {"⟨bow⟩": "\x01", "⟨eow⟩": "\x02", "⟨shift⟩": "\x03", "⟨caps⟩": "\x04"}
# Our name for the family: ctok's data file, its version argument, and the tokens of its message frame.
FAMILIES = {"claude": ("pieces_v4_7.json", "4.8", 6), "claude-legacy": ("pieces_v3.json", "3.0", 7)}


def spell(piece: str) -> str:
    for name, mark in MARKS.items():
        piece = piece.replace(name, mark)
    return re.sub(r"(?:⟨0x..⟩)+", lambda run: bytes.fromhex(re.sub("⟨0x|⟩", "", run[0])).decode(), piece)


def write_vocabulary(family: str, data_file: str) -> None:
    groups = json.loads(files("ctok").joinpath("data", data_file).read_text("utf-8"))["tokens"]
    byte_prefixes = groups.pop("bytes_fallback")
    pieces = {spell(piece) for group in groups.values() for piece in group}
    pieces |= {suffix + MARKS["⟨eow⟩"] for suffix in groups["contractions"]}
    by_length = sorted(pieces, key=lambda piece: (len(piece), piece))
    # NUL never survives normalisation, so it can separate pieces that hold any other character.
    text = "\0".join([" ".join(sorted(byte_prefixes)), *by_length])
    (ROOT / "claude_lint" / "tokens" / f"{family}.vocab").write_bytes(text.encode())


def record_counts() -> None:
    token_count = import_module("ctok").token_count
    path = ROOT / "fixtures" / "token-counts.jsonl"
    samples = [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]
    for sample in samples:
        sample.update({name: token_count(sample["text"], v) - frame for name, (_, v, frame) in FAMILIES.items()})
    path.write_text("".join(json.dumps(sample, ensure_ascii=False) + "\n" for sample in samples), "utf-8")


def main() -> None:
    for family, (data_file, _, _) in FAMILIES.items():
        write_vocabulary(family, data_file)
    record_counts()


if __name__ == "__main__":
    main()
