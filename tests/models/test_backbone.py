import cv2
import numpy as np
import pytest
import safetensors.torch
import torch
from onnx import load_from_string, numpy_helper
from skimage import data
from torch.nn import functional

from livegrain.bursts import VectorBurst
from livegrain.errors import InputError
from livegrain.messages import Stamp
from livegrain.models.backbone import backbone_path, embedding_values, load_backbone, part_values
from livegrain.models.bundle import Bundle, BundleInfo
from livegrain.models.dinov2 import build_stage
from livegrain.models.pictures import PictureScorers
from livegrain.session.votes import Term, VoteRule
from livegrain.spec import CaptureSpec, PictureSpec
from livegrain.video import Frame

SPEC = PictureSpec()
SMALL = PictureSpec("face", size_px=56, layers=(2,))


def scorers(arrays, threshold=0.0):
    names = {name.partition(".")[0] for name in arrays}
    rule = VoteRule(threshold, (Term("texture", limit=0.5), *map(Term, names)))
    capture = CaptureSpec(pictures=tuple(spec for spec in (SPEC, SMALL) if spec.name in names))
    arrays = {name: np.array(array, np.float32, ndmin=1) for name, array in arrays.items()}
    return PictureScorers(Bundle(BundleInfo("test", "lda", capture, rule), arrays))


def embed(crop):
    return load_backbone(SPEC, None)(crop.i420())


@pytest.fixture(scope="module")
def crops():
    pictures = data.astronaut(), data.chelsea(), data.coffee(), data.rocket()
    return [
        Frame.from_rgb(cv2.resize(p, (SPEC.size_px,) * 2, interpolation=cv2.INTER_AREA))
        for p in pictures
    ]


@pytest.fixture(scope="module")
def weights():
    return safetensors.torch.load_file(backbone_path())


def in_float(weights, crop):
    """The published network in plain torch, pooled as the backbone pools it."""

    def pair(name):
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    mean, deviation = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
    pixels = ((torch.from_numpy(crop) / 255 - mean) / deviation).permute(2, 0, 1)
    patches = functional.conv2d(pixels, *pair("embeddings.patch_embeddings.projection"), stride=14)
    positions = weights["embeddings.position_embeddings"][0]
    grid = positions[1:].T.reshape(1, 384, 37, 37)
    patches += functional.interpolate(grid, (10, 10), mode="bicubic")[0]
    x = torch.cat([weights["embeddings.cls_token"][0] + positions[0], patches.flatten(1).T])
    middle = torch.zeros(10, 10, dtype=torch.bool)
    middle[2:8, 2:8] = True
    pooled = []
    for layer in range(12):
        at = f"encoder.layer.{layer}"
        h = functional.layer_norm(x, (384,), *pair(f"{at}.norm1"), 1e-6)
        q, k, v = (
            functional.linear(h, *pair(f"{at}.attention.attention.{part}"))
            .view(-1, 6, 64)
            .transpose(0, 1)
            for part in ("query", "key", "value")
        )
        h = functional.scaled_dot_product_attention(q, k, v).transpose(0, 1).flatten(1)
        h = functional.linear(h, *pair(f"{at}.attention.output.dense"))
        x = x + h * weights[f"{at}.layer_scale1.lambda1"]
        h = functional.layer_norm(x, (384,), *pair(f"{at}.norm2"), 1e-6)
        h = functional.gelu(functional.linear(h, *pair(f"{at}.mlp.fc1")))
        x = x + functional.linear(h, *pair(f"{at}.mlp.fc2")) * weights[f"{at}.layer_scale2.lambda1"]
        if layer + 1 in SPEC.layers:
            tokens = functional.layer_norm(x[1:], (384,)).view(10, 10, 384)
            pooled += [tokens[middle].mean(0), tokens[~middle].mean(0)]
    return torch.cat(pooled).numpy()


def test_eight_bits_stay_close_to_the_float_network(crops, weights):
    exact = np.array([in_float(weights, crop.rgb()) for crop in crops]).reshape(len(crops), -1, 384)
    found = np.array([embed(crop) for crop in crops]).reshape(exact.shape)
    # For each pool of each layer, against how much pictures differ from each other.
    error = np.square(found - exact).mean(axis=(0, 2)) / exact.var(axis=0).mean(axis=1)
    assert error.max() < 0.1


def test_no_pair_of_products_can_saturate_16_bits(weights):
    arrays = {name: tensor.numpy() for name, tensor in weights.items()}
    graph = load_from_string(
        build_stage(arrays, SPEC.size_px, range(2), np.eye(101, dtype=np.float32))
    ).graph
    whole = [a for a in map(numpy_helper.to_array, graph.initializer) if a.dtype == np.int8]
    assert len(whole) == 2 * 4
    assert 2 * 255 * max(int(np.abs(array).max()) for array in whole) < 2**15


def test_a_score_does_not_depend_on_being_cached(crops):
    weight = np.random.default_rng(0).normal(size=embedding_values(SPEC)).astype(np.float32)
    scorer = scorers({"context.weight": weight, "context.bias": 2})
    for crop in crops:
        scores, embedding = scorer.score({"context": crop.i420()}), embed(crop)
        cached = VectorBurst(
            stamp=Stamp(""), index=0, vectors=weight, embeddings={"context": embedding}
        )
        assert scores == scorer.of(cached) == scorer.score({"context": crop.i420()}, routine=True)
        assert scores["context"] == pytest.approx(embedding @ weight + 2, abs=1e-3)


@pytest.mark.parametrize(
    ("glance", "floor", "threshold", "routine", "confirmed"),
    [
        (3, 2, 0, True, True),
        (3, 2, 0, False, False),
        (3, 4, 0, True, False),
        (3, 2, 2.5, True, False),
        (-3, -9, 0, True, False),
    ],
    ids=["plainly live", "not routine", "an attack may score so", "raised threshold", "an attack"],
)
def test_a_glance_only_confirms_a_routine_crop_as_plainly_live(
    crops, glance, floor, threshold, routine, confirmed
):
    arrays = {
        "context.weight": np.zeros(embedding_values(SPEC)),
        "context.bias": -7,
        "face.weight": np.zeros(embedding_values(SMALL)),
        "face.bias": -1,
        "glance.weight": np.zeros(part_values(SPEC)),
        "glance.bias": glance,
        "glance.floor": floor,
    }
    pictures = {"context": crops[0].i420(), "face": np.zeros((84, 56), np.uint8)}
    expected = {"glance": glance} if confirmed else {"context": -7, "face": -1}
    assert scorers(arrays, threshold).score(pictures, routine) == expected


@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_crop_has_a_finite_embedding(level):
    blank = np.full((SPEC.size_px, SPEC.size_px, 3), level, np.uint8)
    assert np.isfinite(embed(Frame.from_rgb(blank))).all()


def test_a_head_of_the_wrong_size_is_refused():
    with pytest.raises(InputError, match="does not fit its backbone"):
        scorers({"context.weight": np.zeros(7), "context.bias": 0})


@pytest.mark.parametrize(
    "fields",
    [{"scale": 0.5}, {"size_px": 100}, {"layers": ()}, {"layers": (13,)}, {"layers": (6, 4)}],
)
def test_a_spec_that_the_backbone_cannot_run_is_refused(fields):
    with pytest.raises(ValueError, match="must be"):
        PictureSpec(**fields)
