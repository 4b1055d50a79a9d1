"""Pretrained weights, from a folder the user names or from the Hugging Face hub."""

import hashlib
from pathlib import Path

from livegrain.errors import SetupError

# Commits, so that a new upload changes nothing. A repository that is not here is read at `main`,
# and its file must still have the hash that is asked for.
REVISIONS = {"facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056"}


def fetch(repo: str, filename: str, sha256: str, folder: Path | None = None) -> Path:
    """The path of a file with the given hash. The network is used only if no copy is on disk.

    A named folder is the only place looked in, so that naming one also rules out a download.
    """
    path = _from_hub(repo, filename) if folder is None else Path(folder) / filename
    remedy = f"put {filename} from https://huggingface.co/{repo} there"
    try:
        with path.open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}; {remedy}") from error
    if found != sha256:
        raise SetupError(f"{path}: its SHA-256 is {found}, not {sha256}; {remedy}")
    return path


def on_disk(repo: str, filename: str, folder: Path | None = None) -> bool:
    """Whether `fetch` would find a copy, and so need no network. The hash is not checked."""
    return bool(_cached(repo, filename)) if folder is None else (Path(folder) / filename).is_file()


def _cached(repo: str, filename: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(repo, filename, revision=REVISIONS.get(repo))
    return Path(cached) if isinstance(cached, str) else None


def _from_hub(repo: str, filename: str) -> Path:
    from huggingface_hub import hf_hub_download

    if cached := _cached(repo, filename):
        return cached
    try:
        return Path(hf_hub_download(repo, filename, revision=REVISIONS.get(repo)))
    except Exception as error:  # the client lets its HTTP library's own errors through
        raise SetupError(
            f"cannot download {filename} from https://huggingface.co/{repo} "
            f"({type(error).__name__}); connect once, or name a folder that holds it"
        ) from error
