"""Evidence with a chosen score, as an inference worker would give it."""

from livegrain.session.windows import Evidence, WindowScore

LIVE, ATTACK = 5.0, -5.0


def evidence(stamp, index, score):
    window = WindowScore(index, stamp.at_s, {"texture": score}, index)
    return Evidence(stamp, index, (window,))
