"""Recognises a virtual camera by the label that the browser gives it."""

import re

# Programs that offer a picture of their own making as a camera.
_VIRTUAL = re.compile(
    r"virtual|\bobs\b|obs-camera|streamlabs|manycam|snap camera|xsplit|splitcam|youcam|\bvcam\b"
    r"|e2esoft|v4l2 ?loopback|dummy video|mmhmm|camtwist|chromacam|sparkocam|altercam|webcamoid"
    r"|nvidia broadcast|\bndi\b|\bvmix\b|unity video capture|fake webcam",
    re.IGNORECASE,
)


def is_virtual(label: str) -> bool:
    return _VIRTUAL.search(label) is not None
