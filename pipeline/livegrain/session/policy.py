"""How strict a session is. A policy is fixed at creation, and the rules read it as data."""

from typing import Literal

from livegrain.messages import Stored

OtherFaces = Literal["block", "flag", "allow"]
Strictness = Literal["normal", "high"]
Preset = Literal["standard", "exam", "strict"]

# Ingest reports no problem that is shorter than this, so no policy can be less patient.
LEAST_AWAY_S = 1.5


class Policy(Stored, frozen=True):
    preset: Preset = "standard"
    away_s: float = LEAST_AWAY_S  # how long `authenticated` holds with no face to judge
    other_faces: OtherFaces = "block"
    spot_check_s: float | None = 1200.0  # the mean time between random spot checks
    strictness: Strictness = "normal"

    @property
    def excuses_absence(self) -> bool:
        return self.away_s > LEAST_AWAY_S


PRESETS: dict[Preset, Policy] = {
    "standard": Policy(),
    "exam": Policy("exam", away_s=15.0, other_faces="flag"),
    "strict": Policy("strict", spot_check_s=300.0, strictness="high"),
}
