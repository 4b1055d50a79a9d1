"""Manifests and label folders, as people make them."""

import pytest

from livegrain.errors import InputError
from livegrain.training.data import load_clips
from livegrain.training.datasets.clips import parse_label

CLEAN = "path,label,subject\nclips/a.mp4,live,zoë\nclips/b.mp4,print,\n"


@pytest.fixture
def load(tmp_path):
    (tmp_path / "clips").mkdir()
    for name in "abc":
        (tmp_path / f"clips/{name}.mp4").touch()

    def load(text, encoding="utf-8", **options):
        (tmp_path / "list.csv").write_bytes(text.encode(encoding))
        return load_clips([tmp_path / "list.csv"], **options)

    return load


def folder(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return load_clips([root])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n,,,,\n\n"),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("clips/", "C:\\Users\\me\\My data\\Clips\\").replace("a.mp4", "A.MP4"),
        CLEAN.replace("path,label,subject", "File Name,LABEL,Subject_ID"),
        CLEAN.replace("live", "Bona Fide").replace("print,", "PHOTO,Unknown"),
        CLEAN.replace("print,\n", "print"),
        "\ufeff" + CLEAN,
        'Office clips; "May,,\n\n' + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        'notes,label,subject,path\n"a\nb, c",real,zoë,"clips/a.mp4"\n,print,n/a,clips/b.mp4',
        CLEAN + "clips/../clips/a.mp4,live,zoë\n",
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(load, text, tmp_path):
    assert [(clip.path, clip.label, clip.subject) for clip in load(text)] == [
        (tmp_path / "clips/a.mp4", "live", "zoë"),
        (tmp_path / "clips/b.mp4", "print", None),
    ]


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("live", ["real", "LIVE", "bona fide", "bona-fide", "Bonafide", "genuine"]),
        ("attack", ["fake", "Spoof", "attacks", "not live"]),
        ("print", ["Print attack", "photo", "spoof_print"]),
        ("replay-ipad", ["replay_iPad", "Replay iPad"]),
        ("deepfake", ["attack-deepfake", "attack: deepfake"]),
        (None, ["", "0", "1", "yes", "lvie", "no attack", "not a spoof", "real or fake", "live?x"]),
    ],
)
def test_label_words(label, words):
    assert {word: parse_label(word) for word in words} == dict.fromkeys(words, label)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + CLEAN.replace("print", "lvie"), "row 5: unknown label 'lvie'"),
        (CLEAN.replace("b.mp4", "gone.mp4"), "row 3: clips/gone.mp4 not found"),
        ("path,label\nC:/one/clips/a.mp4,live\nC:/two/clips/b.mp4,fake", "row 3: .* not found"),
        (CLEAN.replace("clips/b.mp4", ""), "row 3: the path is empty"),
        (CLEAN.replace("b.mp4", "b" * 5000), "row 3: .* not found"),
        (CLEAN.replace("print,", "print,x,y"), "row 3: more cells"),
        ("path,label,split\nclips/a.mp4,live,tset", "row 2: unknown split 'tset'"),
        ("path,label,Label\nclips/a.mp4,live,fake", "two columns are named"),
        (CLEAN + "clips/a.mp4,fake,zoë", "listed twice, with label live and attack"),
        ("clips/a.mp4,live\n", "no header row with the columns path and label"),
        ("path,label\n", "no clips"),
        ("", "no header row"),
    ],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_another_encoding_is_refused_with_the_remedy(load):
    with pytest.raises(InputError, match="save it as 'CSV UTF-8'"):
        load(CLEAN, "utf-16")


@pytest.mark.parametrize("field", ["subject", "site"])
@pytest.mark.parametrize("first", ["train", "", "validation"])
def test_a_person_or_place_on_both_sides_is_refused(load, field, first):
    text = f"path,label,{field},split\nclips/a.mp4,live,Ab,{first}\nclips/b.mp4,fake,aB,Test\n"
    with pytest.raises(InputError, match=f"{field} 'Ab' is in both"):
        load(text)
    assert len(load(text.replace("Ab", "unknown").replace("aB", "unknown"))) == 2


def test_a_held_out_site_may_not_share_a_person(load):
    text = "path,label,subject,site\nclips/a.mp4,live,p,north\nclips/b.mp4,live,q,south\n"
    assert [clip.split for clip in load(text, hold_out="South")] == [None, "test"]
    with pytest.raises(InputError, match="subject 'p' is in both"):
        load(text + "clips/c.mp4,fake,p,south\n", hold_out="south")


def test_folders_give_label_split_subject_and_site(tmp_path):
    clips = folder(
        tmp_path,
        "north/train/Real/p1/a.MP4",
        "north/train/Real/p1/notes.txt",
        "north/train/Real/p1/._a.MP4",
        "south/test/spoof/print/b.jpg",
    )
    assert [(c.label, c.split, c.subject, c.site) for c in clips] == [
        ("live", "train", "p1", "north"),
        ("print", "test", None, "south"),
    ]


def test_an_archives_top_folder_is_no_site_and_a_link_loop_ends(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    clips = folder(tmp_path, "export/train/live/a.mov", "export/test/fake/b.mov")
    assert [(clip.label, clip.site) for clip in clips] == [("attack", None), ("live", None)]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["live/a.mp4", "misc/b.mp4"], r"misc/b\.mp4: no folder .* is a label"),
        (["live/photos/a.jpg"], "both live and attack"),
        (["train/live/p1/a.mp4", "test/fake/P1/b.mp4"], "subject 'p1' is in both"),
        (["live/a.txt"], "no videos or stills"),
    ],
)
def test_folders_that_cannot_be_trusted_are_refused(tmp_path, names, message):
    with pytest.raises(InputError, match=message):
        folder(tmp_path, *names)


def test_the_corpus_loads_with_its_stills(corpus):
    clips = load_clips([corpus, corpus / "stills.csv"])
    assert (len(clips), sum(clip.is_live for clip in clips)) == (147 + 149, 94 + 101)
    assert "unknown" not in {clip.subject for clip in clips}
