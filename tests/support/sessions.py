"""Drives the pure session rules by hand, as ingest and inference would."""

from livegrain.messages import FaceStatus, Poses, Stamp
from livegrain.session.events import Compared, Connect, Ready, Tick
from livegrain.session.identity import Identity
from livegrain.session.policy import PRESETS
from livegrain.session.record import Options, Session
from livegrain.session.rules import step
from livegrain.session.timeline import Change
from livegrain.session.verdict import verdict, wants
from livegrain.session.votes import VoteRule
from livegrain.session.windows import Evidence
from tests.support.heads import Head
from tests.support.scores import LIVE, evidence

BURST_S = 8 / 15


class Driver:
    def __init__(self, lifetime_s=10_000, template=None, policy="standard", rule=None, **options):
        self.rule = rule or VoteRule()
        self.session = Session(
            "s",
            "m",
            self.rule,
            0.0,
            lifetime_s,
            Options(policy=PRESETS.get(policy, policy), **options),
            identity=Identity(templates=(template,) if template else ()),
        )
        self.now_s = 0.0
        self.index = 0
        self.entries = []
        self.send(Tick())
        self.connect()

    @property
    def verdict(self):
        return verdict(self.session, self.now_s)

    @property
    def changes(self):
        return [entry for entry in self.entries if isinstance(entry, Change)]

    @property
    def challenge(self):
        return self.session.realtime.challenge

    @property
    def stamp(self):
        place = (self.connection, self.epoch, self.now_s)
        return Stamp("s", *place, self.breaks, self.last_break, self.cuts)

    def send(self, event):
        self.session, entries, _ = step(self.session, event, self.now_s)
        self.entries += entries
        return self.verdict

    def connect(self):
        self.send(Connect("m", self.rule))
        origin = self.session.stamp(self.now_s)
        self.connection, self.epoch, self.cuts = origin.connection, origin.epoch, 0
        self.breaks, self.last_break = origin.breaks, origin.last_break

    def windows(self, *scores):
        """None is a burst that completes no window."""
        for score in scores:
            self.now_s += BURST_S
            self._burst(score)
        return self.verdict

    def go_live(self):
        return self.windows(LIVE, LIVE, LIVE)

    def stay(self, seconds):
        return self.windows(*[LIVE] * round(seconds / BURST_S))

    def new_epoch(self, problem=None, because=None, announced=True):
        self.epoch += 1
        if because:
            self.breaks, self.last_break = self.breaks + 1, because
        return self.send(FaceStatus(self.stamp, problem) if announced else Tick())

    def compare(self, outcome, times=1, view=None):
        for _ in range(times):
            self.now_s += 0.01
            self.send(Compared(self.stamp, outcome, view))
        return self.verdict

    def answer(self, score=LIVE, face="same", **habits):
        """Presses Ready, and follows the prompts until the try is over."""
        self.send(Ready())
        head, frames = Head(**habits), 0
        while attempt := self.session.realtime.attempt:
            self.now_s += BURST_S / 4
            self.send(Poses(self.stamp, (head.pose(attempt.prompt(self.now_s), self.now_s),)))
            if (frames := frames + 1) % 4 == 0:
                self._burst(score)
                if wants(self.session, self.now_s).portrait:
                    self.compare(face)
        return self.verdict

    def ignore(self):
        return self.answer(answer=lambda _: "hold")

    def _burst(self, score):
        self.index += 1
        empty = Evidence(self.stamp, self.index)
        self.send(empty if score is None else evidence(self.stamp, self.index, score))
