"""The loaders, on empty trees. Expected counts are those that the datasets' owners publish."""

import gzip
from collections import Counter
from itertools import product

import pytest

from livegrain.errors import InputError
from livegrain.training.data import load_clips, load_protocol
from livegrain.training.datasets.splits import train_and_dev


def tree(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def counts(clips):
    """(live, attack) by split."""
    found = Counter((clip.split, clip.is_live) for clip in clips)
    return {split: (found[split, True], found[split, False]) for split, _ in found}


@pytest.fixture(scope="module")
def published(shared, tmp_path_factory):
    """A folder with each of four datasets under its real file names."""
    root = tmp_path_factory.mktemp("published")
    suffixes = {"replay-attack": ".mov", "oulu-npu": ".avi", "siw": ".mov", "recod-mpad": ""}
    for name, suffix in suffixes.items():
        with gzip.open(shared / f"reference/names-{name}.txt.gz", "rt") as lines:
            tree(root / name, [line.strip() + suffix for line in lines])
    return root


@pytest.fixture
def casia(tmp_path):
    videos = [*"12345678", "HR_1", "HR_2", "HR_3", "HR_4"]
    return tree(
        tmp_path / "a top folder",
        [
            f"CASIA/{split}_release/{folder}/{video}.avi"
            for split, people in (("train", 20), ("test", 30))
            for folder, video in product(range(1, people + 1), videos)
        ],
    )


@pytest.fixture
def msu(tmp_path):
    return tree(
        tmp_path / "msu",
        [
            name
            for client in ("001", "002", "003")
            for name in (
                f"scene01/real/real_client{client}_android_SD_scene01.mp4",
                f"scene01/attack/attack_client{client}_laptop_SD_printed_photo_scene01.mov",
            )
        ],
    )


@pytest.mark.parametrize(
    ("protocol", "attacks"),
    [
        (None, 1000),
        ("print", 200),
        ("mobile", 400),
        ("highdef", 400),
        ("photo", 600),
        ("video", 400),
        ("DigitalPhoto", 400),
    ],
)
def test_replay_attack_protocols(published, protocol, attacks):
    assert counts(load_clips([published / "replay-attack"], protocol)) == {
        "train": (60, attacks * 0.3),
        "dev": (60, attacks * 0.3),
        "test": (80, attacks * 0.4),
    }


@pytest.mark.parametrize(
    ("protocol", "folds", "train", "dev", "test"),
    [
        (None, 1, (360, 1440), (270, 1080), (360, 1440)),
        ("Protocol_1", 1, (240, 960), (180, 720), (120, 480)),
        ("2", 1, (360, 720), (270, 540), (360, 720)),
        ("3", 6, (300, 1200), (225, 900), (60, 240)),
        ("4", 6, (200, 400), (150, 300), (20, 40)),
    ],
)
def test_oulu_protocols(published, protocol, folds, train, dev, test):
    found = load_protocol([published / "oulu-npu"], protocol).values()
    assert list(map(counts, found)) == [{"train": train, "dev": dev, "test": test}] * folds


def test_oulu_protocol_4_tests_on_an_unseen_phone_room_and_instrument(published):
    clips = load_clips([published / "oulu-npu"], "4.2")

    def conditions(tested):
        chosen = [clip for clip in clips if (clip.split == "test") == tested]
        return {value for clip in chosen for value in (clip.device, clip.lighting, clip.label)}

    assert conditions(True) == {"phone 2", "session 3", "live", "print-2", "replay-2"}
    assert conditions(True) & conditions(False) == {"live"}


def test_siw_protocols(published):
    def attacks(clips, split):
        return {clip.label for clip in clips if clip.split == split} - {"live"}

    siw = [published / "siw"]
    replays = {f"replay-{medium}" for medium in "1234"}
    first = load_clips(siw, "1")
    assert len(first) == 4453
    assert {(clip.split, clip.max_frames) for clip in first} == {("train", 60), ("test", None)}
    for fold, clips in load_protocol(siw, "2").items():
        assert attacks(clips, "test") == {f"replay-{fold[-1]}"}
        assert attacks(clips, "train") == replays - attacks(clips, "test")
    assert [
        (attacks(c, "train"), attacks(c, "test")) for c in load_protocol(siw, "3").values()
    ] == [
        ({"print"}, replays),
        (replays, {"print"}),
    ]


def test_recod_clips_are_folders_of_frames(published, caplog):
    clips = load_clips([published / "recod-mpad"])
    assert len(clips) == 1125
    assert "found 1125 clips of recod-mpad, which has 2250" in caplog.text
    assert all(clip.path.is_dir() for clip in clips)
    assert all(clip.is_live == clip.path.name.endswith("_00") for clip in clips)
    users = {(clip.split, int(clip.subject[-2:])) for clip in clips}
    assert {user for split, user in users if split == "test"} == set(range(31, 46))
    assert {user for split, user in users if split == "dev"} <= set(range(18, 31))


def test_combined_datasets_each_help_to_choose_the_threshold(published):
    clips = load_clips([published / "oulu-npu", published / "siw"], "OULU-NPU=2,siw=3.1")
    train, dev = train_and_dev(clips)
    assert {clip.dataset for clip in dev} == {"oulu-npu", "siw"}
    assert not {clip.subject for clip in dev} & {clip.subject for clip in train}
    assert "test" not in {clip.split for clip in train + dev}


def test_a_held_out_dataset_is_tested_whole_and_the_rest_trains(published):
    clips = load_clips([published], hold_out="SiW")
    assert Counter(clip.split for clip in clips) == {"test": 4453, None: 1200 + 4950 + 1125}


def test_casia_test_folders_are_other_people(casia, caplog):
    clips = load_clips([casia])
    assert counts(clips) == {"train": (60, 180), "test": (90, 270)}
    assert len({clip.subject for clip in clips}) == 50
    assert {clip.path.stem: clip.label for clip in load_clips([casia], "low")} == {
        "2": "live",
        "4": "warped-photo",
        "6": "cut-photo",
        "8": "replay",
    }
    assert {clip.path.stem for clip in load_clips([casia], "cut") if not clip.is_live} == {
        "5",
        "6",
        "HR_3",
    }
    assert not caplog.text


def test_nuaa_may_share_people_and_its_lists_decide(tmp_path):
    names = ["0001/0001_00_00_01_0", "0001/0001_00_00_02_7", "0001/0001_00_00_03_10"]
    tree(tmp_path, [f"raw/{k}Raw/{name}.jpg" for k in ("Client", "Imposter") for name in names])
    assert counts(load_clips([tmp_path])) == {"train": (2, 2), "test": (1, 1)}
    (tmp_path / "raw/imposter_test_raw.txt").write_bytes(b"0001\\0001_00_00_02_7.jpg\r\n")
    assert counts(load_clips([tmp_path])) == {"train": (2, 1), "test": (1, 2)}


def test_msu_splits_by_its_subject_lists(msu):
    assert counts(load_clips([msu])) == {"train": (2, 2), "test": (1, 1)}


def test_replay_attack_leaves_out_enrolment_and_archive_litter(tmp_path):
    real = "client001_session01_webcam_authenticate_adverse_1.mov"
    attack = "attack_print_client001_session01_highdef_photo_adverse.mov"
    names = [f"train/real/{real}", f"train/attack/hand/{attack}", f"train/attack/fixed/{attack}"]
    litter = [
        "enroll/train/client001_session01_webcam_enroll_adverse.mov",
        f"train/real/._{real}",
        f"face-locations/train/real/{real[:-4]}.face",
    ]
    assert counts(load_clips([tree(tmp_path, names + litter)])) == {"train": (1, 2)}


def test_protocol_mistakes_say_what_there_is(casia, msu, tmp_path):
    oulu = tree(tmp_path / "oulu", [f"Test_files/{phone}_1_36_1.avi" for phone in "123456"])
    with pytest.raises(InputError, match="casia-fasd has no protocol '3'; it has all, low"):
        load_clips([casia], "3")
    with pytest.raises(InputError, match=r"has folds; name one of 3\.1, 3\.2"):
        load_clips([oulu], "3")
    with pytest.raises(InputError, match="the datasets are casia-fasd, msu-mfsd"):
        load_clips([casia, msu], "siw=1")
    with pytest.raises(InputError, match="there are casia-fasd, msu-mfsd"):
        load_clips([casia, msu], hold_out="siw")
    with pytest.raises(InputError, match="leaves nothing to train on"):
        load_clips([casia], hold_out="casia-fasd")
