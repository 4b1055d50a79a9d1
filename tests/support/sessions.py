"""Drives the pure session rules by hand, as ingest and inference would."""

from livegrain.messages import FaceStatus, Stamp
from livegrain.session.events import Connect, Tick
from livegrain.session.identity import Identity
from livegrain.session.record import Options, Session
from livegrain.session.rules import step
from livegrain.session.verdict import verdict
from livegrain.session.votes import VoteRule
from livegrain.session.windows import Evidence
from tests.support.scores import LIVE, evidence

BURST_S = 8 / 15


class Driver:
    def __init__(self, lifetime_s=1000, template=None, **options):
        self.session = Session(
            "s",
            "m",
            VoteRule(),
            0.0,
            lifetime_s,
            Options(**options),
            identity=Identity(template=template),
        )
        self.now_s = 0.0
        self.index = 0
        self.changes = []
        self.send(Tick())
        self.connect()

    @property
    def verdict(self):
        return verdict(self.session, self.now_s)

    @property
    def stamp(self):
        return Stamp("s", self.connection, self.epoch, self.now_s, self.breaks, self.last_break)

    def send(self, event):
        self.session, changes = step(self.session, event, self.now_s)
        self.changes += changes
        return self.verdict

    def connect(self):
        self.send(Connect("m", VoteRule()))
        origin = self.session.stamp(self.now_s)
        self.connection, self.epoch = origin.connection, origin.epoch
        self.breaks, self.last_break = origin.breaks, origin.last_break

    def windows(self, *scores):
        """None is a burst that completes no window."""
        for score in scores:
            self.now_s += BURST_S
            self.index += 1
            empty = Evidence(self.stamp, self.index)
            self.send(empty if score is None else evidence(self.stamp, self.index, score))
        return self.verdict

    def go_live(self):
        return self.windows(LIVE, LIVE, LIVE)

    def new_epoch(self, problem=None, because=None, announced=True):
        self.epoch += 1
        if because:
            self.breaks, self.last_break = self.breaks + 1, because
        return self.send(FaceStatus(self.stamp, problem) if announced else Tick())
