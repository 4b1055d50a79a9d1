"""Spreads a stream or a delay queue over several keys, and so over the nodes of a cluster."""

import zlib


class Shards:
    def __init__(self, name: str, count: int) -> None:
        self.names = [f"{name}:{number}/{count}" for number in range(count)]

    def of(self, session_id: str) -> str:
        return self.names[zlib.crc32(session_id.encode()) % len(self.names)]
