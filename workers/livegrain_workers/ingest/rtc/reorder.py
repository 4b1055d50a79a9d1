"""Puts RTP packets back in order, and says which to ask for again. No I/O and no clock.

Nothing waits unless a packet is missing: frames are judged, not played, so jitter is harmless.
"""

from typing import Generic, TypeVar

WINDOW_PACKETS = 512
MAX_GAP_PACKETS = 100  # past this a key frame is cheaper, and the repairs would be old video
PATIENCE_S = 0.6
ASK_EVERY_S = 0.06

_Packet = TypeVar("_Packet")


class Reorderer(Generic[_Packet]):
    """Packets come out in sequence order, with None wherever some were given up for lost."""

    def __init__(self) -> None:
        self.highest = -1  # sequence numbers here are extended past their 16 bits
        self.expected_count = 0
        self.missed_count = 0
        self._next = 0
        self._held: dict[int, _Packet] = {}
        self._missing: dict[int, tuple[float, float]] = {}  # when missed, when to ask next

    def push(self, sequence: int, packet: _Packet, now_s: float) -> list[_Packet | None]:
        if not self.expected_count:
            self._next, self.highest = sequence, sequence - 1
        ahead = (sequence - self.highest + 0x8000) % 0x10000 - 0x8000
        number = self.highest + ahead
        if number < self._next:
            return []
        if ahead > 0:
            self.highest = number
            self.expected_count += ahead
            self.missed_count += ahead - 1
        if number == self._next and not self._held:
            self._next += 1
            return [packet]
        if ahead > MAX_GAP_PACKETS or number - self._next >= WINDOW_PACKETS:
            self._held, self._missing, self._next = {}, {}, number + 1
            return [None, packet]
        self._missing.update(dict.fromkeys(range(number - ahead + 1, number), (now_s, now_s)))
        self._missing.pop(number, None)
        self._held[number] = packet
        return self._release()

    def give_up(self, now_s: float) -> list[_Packet | None]:
        """What comes out once the packets that have taken too long are no longer waited for."""
        released: list[_Packet | None] = []
        while self._missing and now_s - self._missing[self._next][0] > PATIENCE_S:
            del self._missing[self._next]
            self._next += 1
            released += [None, *self._release()]
        return released

    def overdue(self, now_s: float) -> list[int]:
        """The sequence numbers to ask for now."""
        due = [number for number, (_, ask_s) in self._missing.items() if ask_s <= now_s]
        for number in due:
            self._missing[number] = self._missing[number][0], now_s + ASK_EVERY_S
        return due

    def _release(self) -> list[_Packet | None]:
        released: list[_Packet | None] = []
        while self._next in self._held:
            released.append(self._held.pop(self._next))
            self._next += 1
        return released
