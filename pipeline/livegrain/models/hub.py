"""Pretrained weights, from a folder the user names or from the Hugging Face hub."""

import hashlib
from pathlib import Path

from livegrain.errors import SetupError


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


def _from_hub(repo: str, filename: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(repo, filename)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return Path(hf_hub_download(repo, filename))
    except Exception as error:  # the client lets its HTTP library's own errors through
        raise SetupError(
            f"cannot download {filename} from https://huggingface.co/{repo} "
            f"({type(error).__name__}); connect once, or name a folder that holds it"
        ) from error
