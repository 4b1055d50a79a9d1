import PIL.Image
import pytest

from livegrain.analysis.photos import analyze_photo
from livegrain.errors import InputError
from livegrain.models.model import load_model
from livegrain.video import Frame
from livegrain.video.stills import read_still
from testbed.effects import astronaut, dimmed, with_bars
from testbed.footage import scenery


@pytest.fixture(scope="module")
def model():
    return load_model()


def saved(frame, folder):
    PIL.Image.fromarray(frame.rgb()).save(folder / "photo.jpg", quality=92)
    return folder / "photo.jpg"


@pytest.mark.parametrize(("name", "verdict"), [("s41-live-01", "live"), ("s44-replay-01", "spoof")])
def test_a_training_photo_is_judged_alike_between_black_bars(
    corpus, model, tmp_path, name, verdict
):
    path = corpus / f"stills/{name}.jpg"
    barred = saved(with_bars(Frame.from_rgb(read_still(path, name, 1280)), side_px=120), tmp_path)
    found = analyze_photo(path, model)
    assert (found.verdict, found.timeline) == (verdict, [])
    assert analyze_photo(barred, model).score == pytest.approx(found.score, abs=1.5)


@pytest.mark.parametrize(
    ("frame", "reason"), [(scenery(0.1)[0], "no_face"), (dimmed(astronaut(), 9), "too_dark")]
)
def test_a_photo_that_cannot_be_judged_is_no_attack(model, tmp_path, frame, reason):
    found = analyze_photo(saved(frame, tmp_path), model)
    assert (found.verdict, found.score, found.reason) == ("inconclusive", None, reason)


def test_a_model_with_no_picture_scorer_refuses_a_photo(tmp_path):
    with pytest.raises(InputError, match="judges only video"):
        analyze_photo(saved(astronaut(), tmp_path), load_model("ct-lstm"))
