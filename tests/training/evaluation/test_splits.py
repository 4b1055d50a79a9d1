from collections import Counter
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from livegrain.errors import InputError
from livegrain.training.datasets.clips import Clip
from livegrain.training.datasets.splits import folds, groups, strictest_grouping, train_and_dev


def clips_of(rows):
    return [Clip(Path(f"{i}.mp4"), *row) for i, row in enumerate(rows)]


def values(clips, field):
    return {getattr(clip, field) for clip in clips} - {None}


ROWS = st.tuples(
    st.sampled_from(["live", "print"]),
    st.sampled_from([None, *"abcdefghijklmnop"]),
    st.sampled_from([None, *"STUVWXYZ"]),
)


@given(st.lists(ROWS, min_size=2, max_size=20), st.sampled_from(["site", "subject"]), st.randoms())
def test_each_clip_is_tested_once_and_apart_from_its_people(rows, by, random):
    clips = clips_of(rows)
    assume(len(groups(clips, by)) > 1)
    found = folds(clips, by, 3)
    assert Counter(clip for fold in found for clip in fold.test) == Counter(clips)
    for train, test in found:
        assert test
        assert Counter(train + test) == Counter(clips)
        for field in {"subject", by}:
            assert not values(train, field) & values(test, field)
    random.shuffle(clips)
    assert [set(fold.test) for fold in folds(clips, by, 3)] == [set(fold.test) for fold in found]


def test_an_unknown_person_holds_their_site_together():
    clips = clips_of([("live", "a", "S"), ("print", None, "S"), ("live", "b", "S")])
    assert len(groups(clips, "subject")) == 1
    assert len(groups([clips[0], clips[2]], "subject")) == 2


def test_rare_attacks_are_spread_over_the_folds():
    clips = clips_of([("print" if i < 4 else "live", None, f"s{i}") for i in range(40)])
    for seed in range(5):
        found = folds(clips, "site", 4, seed)
        assert [Counter(c.label for c in f.test) for f in found] == [{"live": 9, "print": 1}] * 4


def test_one_site_falls_back_to_subjects_unless_sites_were_asked_for():
    clips = clips_of([(label, who, "S") for who in "abcd" for label in ("live", "print")])
    assert strictest_grouping(clips) == "subject"
    with pytest.raises(InputError, match="all from one site"):
        folds(clips, "site")


def test_the_threshold_is_never_chosen_on_test_clips():
    rows = [(label, f"p{i}", None) for i in range(12) for label in ("live", "print")]
    clips = clips_of([(*row, "test" if i < 8 else "train") for i, row in enumerate(rows)])
    train, dev = train_and_dev(clips)
    assert (len(train), len(dev)) == (12, 4)
    assert values(train + dev, "split") == {"train"}
    assert not values(train, "subject") & values(dev, "subject")


def test_one_class_cannot_be_trained_on():
    with pytest.raises(InputError, match="6 live and 0 attack clips"):
        train_and_dev(clips_of([("live",)] * 6))
