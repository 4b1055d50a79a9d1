"""The JSON that a backend sends. A field that is not listed here is refused."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from msgspec.structs import replace
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    ValidationError,
    model_validator,
)

from livegrain.errors import InputError
from livegrain.session.policy import LEAST_AWAY_S, PRESETS, OtherFaces, Policy, Preset, Strictness
from livegrain.session.record import MatchSource, Mode

MAX_LIFETIME_S = 86400
DEFAULT_LIFETIME_S: dict[Mode, float] = {"check": 180, "continuous": 4 * 3600}

Label = Annotated[str, Field(min_length=1, max_length=256)]
Match = MatchSource | Literal["none"]


class RequestBody(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


def _origin(text: str) -> str:
    """The origin as a browser would send it: lower case, with no default port and no slash."""
    url = HttpUrl(text)
    if url.path != "/" or url.query or url.fragment or url.username:
        raise ValueError("give only the scheme, host and port, such as https://exam.example")
    return str(url).removesuffix("/")


def _no_snapshots(wanted: bool) -> bool:
    if wanted:
        raise ValueError("this version keeps no snapshots; use keep_best_frame_s for one frame")
    return wanted


def _without_defaults(schema: dict[str, Any]) -> None:
    """A field that is left out takes its preset's value, so no one default is true."""
    for name, field in schema["properties"].items():
        if name != "preset":
            del field["default"]


class PolicyRequest(RequestBody):
    """A preset, and the fields in which the session differs from it."""

    model_config = ConfigDict(json_schema_extra=_without_defaults)

    preset: Preset = "standard"
    away_s: float = Field(
        default=LEAST_AWAY_S,
        ge=LEAST_AWAY_S,
        le=300,
        description="How long `authenticated` holds with no face to judge, while video flows.",
    )
    other_faces: OtherFaces = "block"
    spot_check_s: float | None = Field(
        default=None,
        ge=30,
        le=MAX_LIFETIME_S,
        description="The mean time between random spot checks; null for none.",
    )
    strictness: Strictness = "normal"
    snapshots: Annotated[bool, AfterValidator(_no_snapshots)] = False

    def resolved(self) -> Policy:
        overrides = self.model_dump(exclude_unset=True, exclude={"snapshots"})
        return replace(PRESETS[self.preset], **overrides)


def _preset_as_object(given: Any) -> Any:
    return {"preset": given} if isinstance(given, str) else given


PolicyChoice = Annotated[
    PolicyRequest, BeforeValidator(_preset_as_object, json_schema_input_type=Preset | PolicyRequest)
]


def read_policy(given: str | Mapping[str, Any]) -> Policy:
    """From a preset's name, or a preset with overrides. The `InputError` names the field."""
    try:
        return PolicyRequest.model_validate(dict(_preset_as_object(given))).resolved()
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"policy.{first['loc'][0]}: {first['msg']}") from None


class SessionRequest(RequestBody):
    mode: Mode = Field(description="A `check` ends at its result; `continuous` lasts.")
    reference: Label | None = Field(
        default=None, description="Your own id for the person or the attempt."
    )
    lifetime_s: float | None = Field(default=None, ge=1, le=MAX_LIFETIME_S)
    origin: Annotated[Label, AfterValidator(_origin)] | None = Field(
        default=None, description="The one web origin whose pages may use the token."
    )
    nonce: Label | None = Field(default=None, description="Repeated in the signed result.")
    match: Match | None = Field(
        default=None,
        description="What the face is matched against. Left out, it is `first_face` for a "
        "continuous session on a server that has the matcher, and otherwise `none`.",
    )
    reference_photo: str | None = Field(
        default=None,
        repr=False,
        min_length=1,
        description="JPEG, PNG, WebP or HEIC in base64. Implies `match: reference`.",
    )
    challenge: bool = Field(
        default=True, description="Ask for a few moves before authenticating, and in spot checks."
    )
    policy: PolicyChoice = Field(default="standard", validate_default=True)
    keep_best_frame_s: float | None = Field(
        default=None,
        ge=1,
        le=MAX_LIFETIME_S,
        description="Keep one frame for this long after the end.",
    )

    @model_validator(mode="after")
    def _photo_goes_with_reference(self) -> Self:
        if self.match is None and self.reference_photo is not None:
            self.match = "reference"
        if (self.match == "reference") != (self.reference_photo is not None):
            raise ValueError("`match: reference` and `reference_photo` go together")
        return self


class Confirmation(RequestBody):
    breaks: int = Field(alias="break", ge=0, description="The session's `breaks`.")
    overrule: bool = Field(
        default=False, description="Vouch for a face that does not match, and match it from now on."
    )
