"""Dividing clips so that no person or place is on both sides."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from livegrain.errors import InputError
from livegrain.training.datasets.clips import Clip

GroupBy = Literal["site", "subject", "dataset", "clip"]
DEV_FOLDS = 4  # a quarter of the training clips choose the threshold


class Fold(NamedTuple):
    train: list[Clip]
    test: list[Clip]


def refuse_leaks(clips: Sequence[Clip]) -> None:
    """Raises for a subject or site in two splits. A clip with no split counts as training."""
    for field in ("subject", "site"):
        seen: dict[str, Clip] = {}
        for clip in clips:
            if (value := getattr(clip, field)) is None:
                continue
            first = seen.setdefault(value, clip)
            sides = first.split or "train", clip.split or "train"
            if sides[0] != sides[1]:
                raise InputError(
                    f"{field} {value!r} is in both {sides[0]} ({first.path}) and {sides[1]} "
                    f"({clip.path}), which would flatter the result; keep each {field} in one split"
                )


def strictest_grouping(clips: Sequence[Clip], at_least: int = 2) -> GroupBy:
    """By site where there are enough sites with each class, else by subject, else by clip."""
    choices: tuple[GroupBy, ...] = ("site", "subject")
    for by in choices:
        if any(getattr(clip, by) for clip in clips):
            found = groups(clips, by)
            live = sum(any(clip.is_live for clip in group) for group in found)
            attack = sum(any(not clip.is_live for clip in group) for group in found)
            if min(live, attack) >= at_least:
                return by
    return "clip"


def groups(clips: Sequence[Clip], by: GroupBy) -> list[list[Clip]]:
    """The smallest sets that can be moved across a split.

    Two sites that share a subject are one group. By subject, a clip of an unknown person could
    show anyone at its site, so it holds that whole site together.
    """
    parents: dict[object, object] = {}

    def root(key: object) -> object:
        while (parent := parents.setdefault(key, key)) != key:
            parents[key] = parents[parent]
            key = parent
        return key

    uncertain_sites = {clip.site for clip in clips if clip.subject is None}
    for clip in clips:
        ties: list[tuple[str, str | None]] = []
        if by != "clip":
            ties.append(("subject", clip.subject))
        if by in ("site", "dataset") or (by == "subject" and clip.site in uncertain_sites):
            ties.append(("site", clip.site))
        if by == "dataset":
            ties.append(("dataset", clip.dataset))
        for tie in ties:
            if tie[1] is not None:
                parents[root(clip.path)] = root(tie)
    found = defaultdict(list)
    for clip in clips:
        found[root(clip.path)].append(clip)
    return list(found.values())


def folds(
    clips: Sequence[Clip], by: GroupBy | None = None, k: int | None = 5, seed: int = 0
) -> list[Fold]:
    """Up to `k` folds, each clip tested in exactly one. With `k` None, one fold a group.

    The folds share each class as evenly as whole groups allow, and do not depend on the order
    of `clips`.
    """
    by = by or strictest_grouping(clips)
    found = sorted(groups(clips, by), key=lambda group: min(str(clip.path) for clip in group))
    if len(found) < 2:
        raise InputError(f"the clips are all from one {by}, so none can be held out by {by}")
    random.Random(seed).shuffle(found)
    totals = Counter(clip.is_live for clip in clips)
    shares = [
        {live: n / totals[live] for live, n in Counter(clip.is_live for clip in group).items()}
        for group in found
    ]
    loads = [{True: 0.0, False: 0.0} for _ in range(min(k or len(found), len(found)))]
    fold_of = {}
    for share, group in sorted(zip(shares, found, strict=True), key=lambda s: -sum(s[0].values())):
        lightest = min(
            range(len(loads)),
            key=lambda i: (sum(loads[i][c] * share[c] for c in share), sum(loads[i].values())),
        )
        for live, part in share.items():
            loads[lightest][live] += part
        fold_of.update({clip.path: lightest for clip in group})
    return [
        Fold(
            train=[clip for clip in clips if fold_of[clip.path] != i],
            test=[clip for clip in clips if fold_of[clip.path] == i],
        )
        for i in range(len(loads))
    ]


def has_both_classes(clips: Sequence[Clip]) -> bool:
    return len({clip.is_live for clip in clips}) == 2


def train_and_dev(
    clips: Sequence[Clip], by: GroupBy | None = None, seed: int = 0
) -> tuple[list[Clip], list[Clip]]:
    """The clips to fit on and the clips to choose a threshold on. Test clips are in neither.

    A dev split is used as given. Without one, about a quarter is set aside, in whole groups.
    """
    train = [clip for clip in clips if clip.split in (None, "train")]
    dev = [clip for clip in clips if clip.split == "dev"]
    if dev:
        options = [_with_every_dataset(train, dev, by, seed)]
    else:
        options = folds(train, by, DEV_FOLDS, seed) if has_both_classes(train) else []
    usable = [fold for fold in options if all(map(has_both_classes, fold))]
    if not usable:
        live = sum(clip.is_live for clip in train + dev)
        raise InputError(
            f"{live} live and {len(train + dev) - live} attack clips are too few to train on: "
            "the training part and the development part each need some of both"
        )
    return min(usable, key=lambda fold: abs(len(fold.test) - len(train) / DEV_FOLDS))


def _with_every_dataset(train: list[Clip], dev: list[Clip], by: GroupBy | None, seed: int) -> Fold:
    """When datasets are combined, those with no dev split give a share of their training part."""
    covered = {clip.dataset for clip in dev}
    by = by or strictest_grouping(train)
    spare = [g for g in groups(train, by) if not any(clip.dataset in covered for clip in g)]
    if len(spare) < DEV_FOLDS:
        return Fold(train, dev)
    moved = folds([clip for group in spare for clip in group], by, DEV_FOLDS, seed)[0].test
    gone = set(moved)
    return Fold([clip for clip in train if clip not in gone], dev + moved)
