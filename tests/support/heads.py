"""A made-up head that follows a challenge's prompts, as a series of poses."""

from livegrain.messages import Pose

REST = (0.0, 0.0, 0.3, 0.02)
MOVED = {
    "hold": (0, 0, 0, 0),
    "left": (30, 0, 0, 0),
    "right": (-30, 0, 0, 0),
    "up": (0, 25, 0, 0),
    "nearer": (0, 0, 0.1, 0),
    "mouth": (0, 0, 0, 0.4),
}


def pose(at_s, action="hold", share=1.0, rest=REST):
    return Pose(at_s, *(value + share * by for value, by in zip(rest, MOVED[action], strict=True)))


class Head:
    """It reacts `reaction_s` after each new prompt, and makes one move at a time, from rest."""

    def __init__(self, reaction_s=0.3, move_s=0.4, rest=REST, answer=lambda action: action):
        self._reaction_s, self._move_s, self._rest, self._answer = reaction_s, move_s, rest, answer
        self._step = self._prompted_s = self._now_s = None
        self._goal = self._action = "hold"
        self._share = 0.0

    def pose(self, prompt, now_s):
        if prompt.step != self._step:
            self._step, self._prompted_s = prompt.step, now_s
        if now_s - self._prompted_s >= self._reaction_s:
            self._goal = self._answer(prompt.action)
        pace = (now_s - (self._now_s or now_s)) / self._move_s
        self._now_s = now_s
        if self._action == self._goal:
            self._share = min(self._share + pace, 1.0)
        elif self._share > 0 and self._action != "hold":
            self._share = max(self._share - pace, 0.0)
        else:
            self._action, self._share = self._goal, 0.0
        return pose(now_s, self._action, self._share, self._rest)
