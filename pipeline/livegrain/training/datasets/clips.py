"""A labelled piece of footage, and the words that people use for its label and its split."""

import difflib
import re
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Literal

import msgspec

LIVE = "live"
ATTACK = "attack"  # of no stated kind
Split = Literal["train", "dev", "test"]


class Clip(msgspec.Struct, frozen=True):
    """A video, a still or a folder of numbered frames. None means that a field is not known."""

    path: Path
    label: str  # "live", or the kind of attack
    subject: str | None = None
    site: str | None = None
    split: Split | None = None
    device: str | None = None
    lighting: str | None = None
    dataset: str | None = None
    max_frames: int | None = None  # a protocol may allow only the start of the video

    @property
    def is_live(self) -> bool:
        return self.label == LIVE


def _meanings(**words: str) -> dict[str, str]:
    return {word: meaning for meaning, text in words.items() for word in text.split()}


_LABELS = _meanings(
    live="live real bonafide genuine authentic client realface liveface realaccess",
    attack="attack fake spoof spoofed spoofing impostor imposter presentationattack notlive",
    print="print printed photo paper printedphoto",
    replay="replay screen display videoreplay screenreplay",
    mask="mask papermask 3dmask siliconemask",
)
_SPLITS = _meanings(
    train="train training",
    dev="dev devel development val valid validation",
    test="test testing",
)
_NEGATIONS = {"no", "non", "not", "anti", "without", "or"}
LABEL_HELP = (
    "use live (or real, bona fide, genuine), attack (or fake, spoof), print, replay, mask, "
    "or attack-KIND for a kind of your own"
)


def fold_case(text: str) -> str:
    """Equal for spellings that differ in letter case or in how their characters are encoded."""
    return unicodedata.normalize("NFKC", text).casefold()


def squash(text: str) -> str:
    """`Bona-Fide ` and `bonafide` are one word."""
    return re.sub(r"[\W_]+", "", fold_case(text))


def _meaning(text: str) -> str | None:
    word = squash(text)
    return _LABELS.get(word) or _LABELS.get(word.removesuffix("s"))


@lru_cache(maxsize=1024)
def parse_label(text: str) -> str | None:
    """`live` or an attack kind; None for words that could be either."""
    if meaning := _meaning(text):
        return meaning
    words = re.findall(r"[^\W\d_]+|\d+", fold_case(text))
    meanings = [_meaning(word) for word in words]
    if LIVE in meanings or "bonafide" in squash(text) or _NEGATIONS & set(words):
        return None
    if ATTACK in meanings:
        kind = "-".join(word for word in words if _meaning(word) != ATTACK)
        return _meaning(kind) or (f"{ATTACK}-{kind}" if kind.isdigit() else kind) or ATTACK
    return "-".join(words) if words and words[0] in ("print", "replay") else None


def likely_word(text: str) -> str | None:
    """The known label that an unknown one seems meant for, such as `live` for `liev`."""
    if parse_label(text):
        return None
    word = squash(text)
    if re.search("live|real|bona", word):
        return LIVE
    return next(iter(difflib.get_close_matches(word, _LABELS, 1, 0.75)), None)


def parse_split(text: str) -> Split | None:
    split: Split | None = _SPLITS.get(squash(text))  # type: ignore[assignment]
    return split
