"""A model as one file: safetensors arrays, with a JSON description in the header. No pickle.

Every later release must open formats 1 and 2. A new field therefore needs a default that means what
older files meant; any other change raises `FORMAT`.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from livegrain.errors import InputError
from livegrain.files import write_whole
from livegrain.models import format_1
from livegrain.session.votes import VoteRule
from livegrain.spec import CaptureSpec

FORMAT = 2
SHIPPED = Path(__file__).parent / "shipped"
SHIPPED_NAMES = ("default", "ct-lstm")
_HEADER_KEY = "livegrain"

Arrays = Mapping[str, NDArray[Any]]
Classifier = Literal["lstm", "chi-square", "lda", "svm"]


class BundleInfo(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    classifier: Classifier  # what scores the texture vectors
    capture: CaptureSpec
    rule: VoteRule
    provenance: dict[str, Any] = {}  # for people: data, settings and held-out figures
    photo_margin: float = 0.0  # how much higher a single photo's threshold is than a window's


class _Format(msgspec.Struct):
    format: int


class _Header(_Format):
    sha256: str
    info: msgspec.Raw


@dataclass(frozen=True, eq=False)
class Bundle:
    """Array names start with their scorer's name and a dot, such as `texture.`."""

    info: BundleInfo
    arrays: Arrays
    stored_sha256: str | None = None  # of the file that it was read from, in that file's format

    @cached_property
    def version(self) -> str:
        """The name and a hash, which any change to the weights or the threshold changes."""
        digest = self.stored_sha256 or _digest(msgspec.json.encode(self.info), self.arrays)
        return f"{self.info.name}-{digest[:12]}"

    def part(self, scorer: str) -> dict[str, NDArray[Any]]:
        """One scorer's arrays, without the prefix."""
        prefix = f"{scorer}."
        return {k.removeprefix(prefix): v for k, v in self.arrays.items() if k.startswith(prefix)}


def _digest(info: bytes, arrays: Arrays) -> str:
    digest = hashlib.sha256(info)
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.name} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def write_bundle(bundle: Bundle, path: str | Path) -> None:
    """Equal bundles give equal bytes. An existing file is replaced whole or not at all."""
    info = msgspec.json.encode(bundle.info)
    arrays = {name: np.require(array, requirements="C") for name, array in bundle.arrays.items()}
    header = msgspec.json.encode(_Header(FORMAT, _digest(info, arrays), msgspec.Raw(info)))
    write_whole(Path(path), safetensors.numpy.save(arrays, {_HEADER_KEY: header.decode()}))


def read_bundle(name_or_path: str | Path) -> Bundle:
    """A shipped model by name, or a file. Raises `InputError` for anything but a sound bundle."""
    shipped = name_or_path in SHIPPED_NAMES
    path = SHIPPED / f"{name_or_path}.safetensors" if shipped else Path(name_or_path)
    if not path.is_file():
        names = " or ".join(SHIPPED_NAMES)
        raise InputError(f"{path}: no such model file; give a bundle's path, or {names}")
    try:
        # safetensors reports every failure to open as a missing file.
        path.open("rb").close()
        with safetensors.safe_open(path, "numpy") as file:
            header = _read_header(path, file.metadata() or {})
            arrays = {name: file.get_tensor(name) for name in file.offset_keys()}
    except OSError as error:
        raise InputError(f"{path}: cannot read the model: {error.strerror or error}") from error
    except (safetensors.SafetensorError, msgspec.DecodeError, TypeError) as error:
        raise InputError(f"{path}: not a model bundle, or a damaged one ({error})") from error
    if _digest(bytes(header.info), arrays) != header.sha256:
        raise InputError(f"{path}: the bundle is damaged (wrong checksum); copy or train it again")
    try:
        info = msgspec.json.decode(header.info)
        if header.format == 1:
            info, arrays = format_1.upgraded(info, arrays)
        return Bundle(msgspec.convert(info, BundleInfo), arrays, header.sha256)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{path}: this release cannot use the bundle ({error}); upgrade livegrain"
        ) from error


def _read_header(path: Path, metadata: Mapping[str, str]) -> _Header:
    if _HEADER_KEY not in metadata:
        raise InputError(f"{path}: not a livegrain bundle; make one with `livegrain train`")
    found = msgspec.json.decode(metadata[_HEADER_KEY], type=_Format).format
    if found > FORMAT:
        raise InputError(
            f"{path}: the bundle has format {found} and this release reads up to {FORMAT}; "
            "upgrade livegrain"
        )
    return msgspec.json.decode(metadata[_HEADER_KEY], type=_Header)
