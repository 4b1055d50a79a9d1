"""Certificates for 127.0.0.1."""

from datetime import UTC, datetime, timedelta

import trustme


def write_certificate(folder, name="server", days_left=90):
    """The paths of the certificate, which has its authority's after it, and of its key."""
    authority, now = trustme.CA(), datetime.now(UTC)
    issued = authority.issue_cert("127.0.0.1", not_after=now + timedelta(days=days_left))
    paths = folder / f"{name}.crt", folder / f"{name}.key"
    paths[0].write_bytes(issued.cert_chain_pems[0].bytes() + authority.cert_pem.bytes())
    paths[1].write_bytes(issued.private_key_pem.bytes())
    return paths
