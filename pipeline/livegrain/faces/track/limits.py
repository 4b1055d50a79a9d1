"""The tuned limits for following the subject and finding other faces.

A likeness is a correlation from -1 to 1. Sizes and distances are in sides of the subject's face.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrackLimits:
    fps: float

    steady_likeness: float = 0.9  # to the face as last detected: it has hardly changed
    unsure_likeness: float = 0.55  # below this, the patch may no longer be on the face
    abrupt_likeness: float = 0.78  # to the frame before
    resting_levels: float = 2.0  # a face whose pixels have changed less has not moved
    travelled: float = 0.5  # following drifts as it goes, so this far calls for a detection
    new_face_score: float = 0.7  # lettering and clouds score up to 0.65

    # The wait between two detections of the subject, by how the face is behaving.
    steady_s: float = 4.0
    moving_s: float = 2.4
    travelled_s: float = 0.7
    turned_s: float = 0.3  # only a detection shows that a head has turned back
    empty_s: float = 1.0  # with no face, in a picture that has not changed
    switch_s: float = 1.2  # long enough for the face that was switched to to be matched

    other_size: float = 0.55  # a smaller face is in the background, unless it is held up
    held_size: float = 0.25  # smaller than this, a face on the chest is a badge or a shirt
    other_score: float = 0.65
    held_score: float = 0.8
    new_content: float = 0.03  # the share of the picture that a face worth finding would change
    new_on_chest: float = 0.12  # the same, of the chest
    subject_width: float = 2.2  # what the detection around the subject's own face covers well

    # The wait between two searches for other faces.
    search_s: float = 2.4
    quiet_search_s: float = 12.0
    found_search_s: float = 0.3  # while one is in view, or the subject is new
    first_searches: int = 5  # at that pace, these last until a new face could be judged live
    memory_s: float = 0.8  # the detector drops a half-hidden face now and then

    @property
    def soonest_s(self) -> float:
        """Between two detections: the whole frames nearest to a quarter of a second."""
        return (max(round(self.fps / 4), 1) - 0.5) / self.fps
