"""Puts RTP packets back in order, and says which to ask for again. No I/O and no clock.

Nothing waits unless a packet is missing: frames are judged, not played, so jitter is harmless.
"""

from collections.abc import Callable
from typing import Generic, TypeVar

WINDOW_PACKETS = 512
PATIENCE_S = 0.6
ASK_EVERY_S = 0.06

_Packet = TypeVar("_Packet")


class Reorderer(Generic[_Packet]):
    """Calls `deliver` in sequence order, and `on_loss` where packets were given up for lost."""

    def __init__(self, deliver: Callable[[_Packet], None], on_loss: Callable[[], None]) -> None:
        self.highest = -1  # sequence numbers here are extended past their 16 bits
        self.expected_count = 0
        self.missed_count = 0
        self._deliver = deliver
        self._on_loss = on_loss
        self._next = 0
        self._held: dict[int, _Packet] = {}
        self._missing: dict[int, tuple[float, float]] = {}  # when missed, when to ask next

    def push(self, sequence: int, packet: _Packet, now_s: float) -> None:
        if self.highest < 0:
            self._next, self.highest = sequence, sequence - 1
        number = self.highest + (sequence - self.highest + 0x8000 & 0xFFFF) - 0x8000
        if number < self._next:
            return
        if number > self.highest:
            self.expected_count += number - self.highest
            if number > self._next:
                self._note_gap(number, now_s)
            self.highest = number
        if number == self._next and not self._held:
            self._next += 1
            self._deliver(packet)
            return
        self._missing.pop(number, None)
        self._held[number] = packet
        self._release()

    def overdue(self, now_s: float) -> list[int]:
        """The sequence numbers to ask for now. Gives up on those that have taken too long."""
        while self._missing and now_s - self._missing[self._next][0] > PATIENCE_S:
            del self._missing[self._next]
            self._next += 1
            self._on_loss()
            self._release()
        due = [number for number, (_, ask_s) in self._missing.items() if ask_s <= now_s]
        for number in due:
            self._missing[number] = self._missing[number][0], now_s + ASK_EVERY_S
        return due

    def _note_gap(self, number: int, now_s: float) -> None:
        self.missed_count += number - self.highest - 1
        if number - self._next < WINDOW_PACKETS:
            self._missing.update(dict.fromkeys(range(self.highest + 1, number), (now_s, now_s)))
        else:
            self._held.clear()
            self._missing.clear()
            self._next = number
            self._on_loss()

    def _release(self) -> None:
        while self._next in self._held:
            self._next += 1
            self._deliver(self._held.pop(self._next - 1))
