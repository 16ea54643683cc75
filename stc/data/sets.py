"""Opening a labelled set as it was distributed: telling its format from its files."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from stc.core.errors import StcError
from stc.data import crop_list, icdar, labelme, lmdb_set, paddle, photo_set, synth_text, total_text
from stc.data.pairing import Gallery, Paired, in_split, split_of
from stc.data.samples import MAX_TEXT, TOO_LONG, Fault, LabelledCrop, LabelledPhoto, LabelledSet, Listed
from stc.data.trees import Folder, Tree, open_tree

type Split = Literal["train", "test"]
type Item = LabelledCrop | LabelledPhoto | Fault

_OWN = (crop_list.LABELS, photo_set.LABELS)
_LISTS = re.compile(r"(.*/)?((train|test)_labels\.txt|gt\.mat|gt\.txt|label\.txt|labels\.(tsv|jsonl|csv|txt))", re.I)
_NOT_LABELS = re.compile(
    r"(.*/)?(readme|licen[cs]e|dict|filestate|coords|.*_list|.*vocabulary|voc_.*|rect_gt_.*)\.\w+", re.I
)
_PER_PHOTO = re.compile(r"(.*/)?(poly_gt_|gt_|res_)[^/]*", re.I)


def open_set(path: Path, split: Split | None = None, *, tolerant: bool = False) -> LabelledSet:
    """A folder, a zip or a label file. Where it holds both a train and a test part, `split` chooses.

    A bad label is an error unless `tolerant`, which lists it in `faults`. Images are not looked at.
    """
    if not path.exists():
        raise StcError(f"{path}: no such file or folder")
    if path.name == lmdb_set.DATA_FILE:
        path = path.parent
    if (path / lmdb_set.DATA_FILE).is_file():
        labelled = LabelledSet(lmdb_set.Database(path))
    elif path.is_dir() or path.suffix.lower() == ".zip":
        labelled = _gather(_read_tree(open_tree(path), split))
    else:
        labelled = _gather(_read_files(Folder(path.parent), [path.name]))
    if labelled.faults and not tolerant:
        more = f" ({len(labelled.faults) - 1} more; `stc data stats` lists them)" if labelled.faults[1:] else ""
        raise StcError(f"{labelled.faults[0]}{more}")
    if not labelled.samples and not labelled.faults:
        raise StcError(f"{path}: no labels in any known format. docs/formats.md lists the formats.")
    return labelled


def _gather(items: Iterable[Item]) -> LabelledSet:
    groups: dict[type, list[Any]] = {LabelledCrop: [], LabelledPhoto: [], Fault: []}
    for item in items:
        if not isinstance(item, Fault) and _longest_text(item) > MAX_TEXT:
            item = Fault(item.origin, f"a text {TOO_LONG}")
        groups[type(item)].append(item)
    return LabelledSet(*groups.values())


def _longest_text(item: LabelledCrop | LabelledPhoto) -> int:
    return len(item.text) if isinstance(item, LabelledCrop) else max((len(w.text or "") for w in item.words), default=0)


def _read_tree(tree: Tree, split: Split | None) -> Iterable[Item]:
    top = tree.top()
    lists = [name for name in top if name.lower() in _OWN] or list(filter(_LISTS.fullmatch, top))
    if not lists and (databases := [p.relative_to(tree.path).as_posix() for p in lmdb_set.find(tree.path)]):
        names = _one_split(tree, [f"{name}/" for name in databases], split)
        return (crop for name in names for crop in lmdb_set.Database(tree.path / name, name))
    names = lists or [name for name in tree.names if not _NOT_LABELS.fullmatch(name)]
    for wanted in (_PER_PHOTO.fullmatch, _LISTS.fullmatch, bool):
        for suffixes in ((".txt", ".tsv", ".csv", ".jsonl"), (".json",), (".mat",)):
            if files := [name for name in names if wanted(name) and name.lower().endswith(suffixes)]:
                return _read_files(tree, _one_split(tree, files, split))
    return ()


def _one_split(tree: Tree, names: list[str], split: Split | None) -> list[str]:
    """The names of one part, where there are two: as folders, or as a pair such as TC-STR's two lists."""
    named = len(names) <= 3 and {"train", "test"} <= set(map(split_of, names))
    if not named and in_split(names, "test") == names:
        return names
    if split is None:
        raise StcError(f"{tree.path} holds both a train and a test part. Name the label file or folder of one.")
    return [name for name in names if split_of(name) == split] if named else in_split(names, split)


def _read_files(tree: Tree, names: list[str]) -> Iterable[Item]:
    """One list of many images, or one file for each photo."""
    head = [line for name in names[:50] for line in _head(tree, name)]
    first = "".join(head[:1])
    if names[0].lower().endswith(".mat"):
        per_photo = PurePosixPath(names[0]).name.lower() != "gt.mat"
    elif first.lstrip().startswith("{"):
        per_photo = names[0].lower().endswith(".json") and not re.search(r'"image"\s*:', first)
    else:
        per_photo = any(total_text.START.match(line) or icdar.ROW.match(line) for line in head)
        per_photo |= bool(_PER_PHOTO.fullmatch(names[0])) and not any(map(crop_list.NAMES_IMAGE.search, head))
        per_photo |= len(names) > 1 and not head
    if per_photo:
        return _read_photos(tree, names)
    if len(names) > 1:
        raise StcError(f"{tree.path} has several label files, such as {names[0]} and {names[1]}. Name the one to use.")
    source = Listed(tree, names[0])
    if names[0].lower().endswith(".mat"):
        return synth_text.read(source)
    if first.lstrip().startswith("{") or names[0].lower().endswith((".json", ".jsonl")):
        return photo_set.read(source)
    return paddle.read(source) if any(map(paddle.ROW.search, head)) else crop_list.read(source)


def _head(tree: Tree, name: str) -> list[str]:
    return [] if name.lower().endswith(".mat") else [line for _, line in islice(tree.lines(name), 4)]


def _read_photos(tree: Tree, names: list[str]) -> Iterator[Item]:
    gallery = Gallery(tree, names)
    files = [(name, Paired(tree.shown(name), gallery)) for name in names]
    if names[0].lower().endswith(".mat"):
        for name, source in files:
            yield from total_text.read_mat(name, source, tree.read(name))
        return
    texts = [(name, source, list(tree.lines(name))) for name, source in files]
    if names[0].lower().endswith(".json"):
        yield from labelme.read([(name, source, "\n".join(line for _, line in lines)) for name, source, lines in texts])
    elif any(total_text.START.match(line) for _, _, lines in texts for _, line in lines[:4]):
        for text in texts:
            yield from total_text.read_text(*text)
    else:
        yield from icdar.read(texts)
