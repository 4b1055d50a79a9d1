import json
import pickle
from pathlib import Path

import msgspec
import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from skimage import data

from livegrain.errors import InputError
from livegrain.features.frame import frame_features
from livegrain.models import bundle as bundles
from livegrain.models.bundle import Bundle, read_bundle, write_bundle
from livegrain.models.model import load_model
from livegrain.spec import CaptureSpec

# Written by the first release. Users hold files like it, so it must never be written again.
FORMAT_1 = Path(__file__).parent / "format-1.safetensors"


def test_a_format_1_bundle_opens_and_scores_as_it_did():
    model = load_model(FORMAT_1)
    info = model.bundle.info
    assert (info.name, info.rule.threshold, info.capture.features.values) == ("tiny", 0.25, 42)
    faces = [data.astronaut()[50 + k : 178 + k, 160:288] for k in (0, 100, 200, 300)]
    window = np.stack([frame_features(face, info.capture.features) for face in faces])
    assert model.score_texture(window[None]) == pytest.approx([4.30365], abs=1e-4)


def test_a_bundle_comes_back_as_it_was_written(tmp_path):
    first = read_bundle(FORMAT_1)
    write_bundle(first, tmp_path / "a" / "copy")
    second = read_bundle(tmp_path / "a" / "copy")
    write_bundle(second, tmp_path / "again")
    assert second.info == first.info
    assert second.version == Bundle(first.info, first.arrays).version
    np.testing.assert_equal(dict(second.arrays), dict(first.arrays))
    assert (tmp_path / "again").read_bytes() == (tmp_path / "a" / "copy").read_bytes()


def test_the_version_follows_the_threshold_and_the_weights():
    old = read_bundle(FORMAT_1)
    stricter = Bundle(replace(old.info, rule=replace(old.info.rule, threshold=1.0)), old.arrays)
    shifted = Bundle(old.info, {**old.arrays, "texture.mean": old.arrays["texture.mean"] + 1})
    assert len({old.version, stricter.version, shifted.version}) == 3


def refusal(path):
    with pytest.raises(InputError) as caught:
        load_model(path)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a model bundle"),
        (b"path,label\n" * 9, "not a model bundle"),
        (pickle.dumps({"weights": [1, 2]}), "not a model bundle"),
        (FORMAT_1.read_bytes()[:-5], "damaged"),
        (FORMAT_1.read_bytes().replace(b"0.25", b"0.15"), "wrong checksum"),
        (safetensors.numpy.save({"weights": np.zeros(3)}), "not a livegrain bundle"),
        (safetensors.numpy.save({}, {"livegrain": json.dumps({"format": 3})}), "upgrade"),
    ],
    ids=["empty", "text", "pickle", "truncated", "edited", "foreign", "newer"],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    (tmp_path / "bad.bin").write_bytes(content)
    message = refusal(tmp_path / "bad.bin")
    assert "bad.bin" in message
    assert cause in message


@given(at=st.integers(0, FORMAT_1.stat().st_size - 1), bit=st.integers(0, 7))
def test_no_flipped_bit_changes_the_model(tmp_path_factory, at, bit):
    content = bytearray(FORMAT_1.read_bytes())
    content[at] ^= 1 << bit
    path = tmp_path_factory.getbasetemp() / "flipped"
    path.write_bytes(content)
    try:
        version = read_bundle(path).version
    except InputError:
        return
    assert version == read_bundle(FORMAT_1).version


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    assert "no such model file" in refusal(tmp_path / "absent")
    assert "no such model file" in refusal(tmp_path)


def test_a_setting_from_a_later_release_is_not_ignored(tmp_path):
    class Later(bundles.BundleInfo, frozen=True):
        infrared: bool = True

    old = read_bundle(FORMAT_1)
    info = Later(old.info.name, old.info.classifier, old.info.capture, old.info.rule)
    write_bundle(Bundle(info, old.arrays), tmp_path / "later")
    assert "upgrade" in refusal(tmp_path / "later")


def test_weights_that_do_not_fit_the_features_are_refused():
    old = read_bundle(FORMAT_1)
    assert "do not fit" in refusal(Bundle(replace(old.info, capture=CaptureSpec()), old.arrays))
    assert "do not fit" in refusal(Bundle(old.info, {}))


def test_the_shipped_ct_lstm_is_the_papers():
    shipped = read_bundle("ct-lstm")
    weights = [
        a for name, a in shipped.part("texture").items() if name not in ("mean", "deviation")
    ]
    assert shipped.info.capture == CaptureSpec()
    assert sum(array.size for array in weights) == 1_237_202
    assert shipped.info.provenance["codecs"] == ["vp8", "h264"]


def test_a_fused_format_1_bundle_keeps_its_version_and_its_arithmetic(tmp_path):
    old = read_bundle(FORMAT_1)
    rule = {"threshold": 0.5, "texture_weight": 0.2, "context_weight": 6.0, "texture_centre": 2.0}
    capture = {"features": old.info.capture.features, "context": {"size_px": 56, "layers": [1, 2]}}
    info = msgspec.json.encode(
        {"name": "fused", "classifier": "lstm", "capture": capture, "rule": rule}
    )
    heads = {"weight": np.zeros(1536), "bias": [-1], "glance_weight": np.zeros(768)}
    heads |= {"glance_bias": [1], "glance_floor": [9]}
    arrays = {**old.arrays, **{f"context.{k}": np.float32(v) for k, v in heads.items()}}
    digest = bundles._digest(info, arrays)
    header = msgspec.json.encode({"format": 1, "sha256": digest, "info": msgspec.Raw(info)})
    safetensors.numpy.save_file(arrays, tmp_path / "old", {"livegrain": header.decode()})

    model = load_model(tmp_path / "old")
    scores = model.pictures.score({"context": np.zeros((84, 56), np.uint8)}, routine=True)
    assert model.bundle.version == f"fused-{digest[:12]}"
    assert not model.bundle.info.capture.trim_bars
    assert model.bundle.info.rule.score(scores | {"texture": 3.0}) == pytest.approx(0.2 - 6)
