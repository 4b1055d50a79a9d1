"""The processes behind one HTTP port, and the private folder through which they meet."""

from dataclasses import dataclass
from pathlib import Path

# Set before prometheus_client is imported, it makes each process keep its metrics in that folder.
METRICS_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"


@dataclass(frozen=True)
class ProcessGroup:
    folder: Path
    count: int
    number: int  # this process's own

    @property
    def sockets(self) -> list[str]:
        return [str(self.folder / f"{number}.sock") for number in range(self.count)]


def forget_gauges(folder: Path, pid: int | None) -> None:
    """A dead process holds no sessions. Its counters stay, so that no total falls."""
    (folder / f"gauge_all_{pid}.db").unlink(missing_ok=True)
