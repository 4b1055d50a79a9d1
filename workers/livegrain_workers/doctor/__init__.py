"""What `livegrain doctor` checks. One check's failure never stops the others."""

from collections.abc import Iterator

from livegrain.errors import LivegrainError
from livegrain_workers.doctor import broker, models, network
from livegrain_workers.doctor.finding import Finding
from livegrain_workers.settings import Settings

_CHECKS = {
    "model": models.liveness_model,
    "face matcher": models.face_matcher,
    "Redis": broker.redis,
    "workers": broker.workers,
    "HTTP port": network.http_port,
    "UDP port": network.udp_ports,
    "TLS": network.tls,
    "API key": network.api_key,
}


def examine(settings: Settings) -> Iterator[tuple[str, Finding]]:
    for subject, check in _CHECKS.items():
        try:
            for finding in check(settings):
                yield subject, finding
        except LivegrainError as error:
            yield subject, Finding("FAIL", str(error))
