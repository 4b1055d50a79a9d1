"""The calls that a page and its backend make, with every failure as a one-line error."""

import contextlib
from collections.abc import AsyncIterator, Iterator
from typing import Any

import httpx
from httpx_sse import aconnect_sse

from livegrain.api.client import ApiError, raise_for_error
from livegrain.errors import InputError, UnavailableError

_TIMEOUT_S = 15.0


class Api:
    def __init__(self, url: str, client: httpx.AsyncClient) -> None:
        self.url = url.rstrip("/")
        self._client = client

    async def call(
        self, method: str, path: str, bearer: str | None = None, body: object = None
    ) -> dict[str, Any]:
        with self._explained():
            response = await self._client.request(
                method, self.url + path, json=body, headers=_headers(bearer), timeout=_TIMEOUT_S
            )
            raise_for_error(response)
            return dict(response.json()) if response.content else {}

    async def events(self, path: str, bearer: str) -> AsyncIterator[dict[str, Any]]:
        with self._explained():
            async with aconnect_sse(
                self._client, "GET", self.url + path, headers=_headers(bearer), timeout=_TIMEOUT_S
            ) as source:
                if not source.response.is_success:
                    await source.response.aread()
                    raise_for_error(source.response)
                async for event in source.aiter_sse():
                    if event.data:
                        yield event.json()

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ApiError as error:
            raise InputError(f"{self.url} refused: {error}") from error
        except (httpx.InvalidURL, httpx.UnsupportedProtocol) as error:
            raise InputError(f"{self.url} is not a URL like http://127.0.0.1:8000") from error
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise UnavailableError(f"cannot reach {self.url}: {cause}") from error
        except (ValueError, TypeError) as error:
            raise InputError(f"{self.url} does not answer like a livegrain server") from error


def _headers(bearer: str | None) -> dict[str, str]:
    if bearer is None:
        return {}
    if not (bearer.isascii() and bearer.isprintable()):
        raise InputError("the API key holds characters that a header cannot carry")
    return {"Authorization": f"Bearer {bearer.strip()}"}
