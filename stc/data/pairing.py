"""Pairing files by stem: labels with their images, and predictions with their labels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from stc.core.errors import StcError
from stc.core.images import SUFFIXES
from stc.data.samples import stem
from stc.data.trees import Tree, open_tree


class ByStem:
    """Where several names share a stem, the one whose folders agree best with the wanted name's is taken."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._numbers: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for number, name in enumerate(names):
            self._numbers[stem(name),].append(number)
        for (base,), numbers in list(self._numbers.items()):
            for number in numbers if len(numbers) > 1 else ():
                for key in _keys(names[number], base)[1:]:
                    self._numbers[key].append(number)

    def find(self, name: str) -> list[int]:
        """The numbers of the best matches: more than one if nothing tells them apart."""
        base = stem(name)
        best = self._numbers.get((base,), [])
        if len(best) > 1:
            best = next(self._numbers[key] for key in reversed(_keys(name, base)) if key in self._numbers)
            ending = PurePosixPath(name).suffix.lower()
            best = [number for number in best if self._names[number].lower().endswith(ending)] or best
        return best


def _keys(name: str, base: str) -> list[tuple[str, ...]]:
    folders = name.split("/")[-2::-1]
    return [(base, *folders[:depth]) for depth in range(len(folders) + 1)]


def split_of(path: str) -> str | None:
    """`train` or `test`, by the last of those words in a path."""
    words = re.findall("train|test", path.lower())
    return words[-1] if words else None


class Gallery:
    """The images for a folder of label files: among them, or else in a folder or zip beside theirs."""

    def __init__(self, tree: Tree, labels: Sequence[str]) -> None:
        self._tree, self._labels = tree, labels

    @cached_property
    def _images(self) -> tuple[Tree, list[str], ByStem]:
        own = self._tree.path.resolve()
        split = split_of(self._labels[0].rpartition("/")[0]) or split_of(own.name)
        if names := _pictures(self._tree, split):
            return self._tree, names, ByStem(names)
        # Only a neighbour that is named for pictures: any other may be a different set with the same stems.
        beside = [p for p in sorted(own.parent.iterdir()) if re.search("im(a?g|g)", p.name, re.I) and p != own]
        trees = [
            open_tree(p)
            for p in beside
            if (p.is_dir() or p.suffix.lower() == ".zip") and split_of(p.name) in (split, None)
        ]
        wanted = set(map(stem, self._labels))
        found = [(t, names) for t in trees if wanted & set(map(stem, names := _pictures(t, split)))]
        found = [pair for pair in found if pair[0].path.is_dir()] or found  # a zip and its unpacked copy
        if len(found) > 1:
            raise StcError(
                f"{own}: its images could be in {found[0][0].path.name} or {found[1][0].path.name}. "
                "Put the right ones and the labels in one folder."
            )
        tree, names = found[0] if found else (self._tree, [])
        return tree, names, ByStem(names)

    def find(self, name: str) -> tuple[Tree, str] | None:
        tree, names, index = self._images
        found = index.find(name)
        if len(found) > 1:
            raise StcError(f"{self._tree.shown(name)}: its image could be {names[found[0]]} or {names[found[1]]}")
        return (tree, names[found[0]]) if found else None


def _pictures(tree: Tree, split: str | None) -> list[str]:
    return in_split((name for name in tree.names if PurePosixPath(name).suffix.lower() in SUFFIXES), split)


def in_split(names: Iterable[str], split: str | None) -> list[str]:
    """Where there are both train and test folders, the names in one of them."""
    splits = {name: split_of(name.rpartition("/")[0]) for name in names}
    both = split and {"train", "test"} <= set(splits.values())
    return [name for name, found in splits.items() if not both or found == split]


@dataclass(frozen=True, slots=True)
class Paired:
    """The source of a sample that has a label file of its own."""

    labels: str
    gallery: Gallery

    def has(self, name: str) -> bool:
        return self.gallery.find(name) is not None

    def read(self, name: str) -> bytes:
        found = self.gallery.find(name)
        assert found
        return found[0].read(found[1])
