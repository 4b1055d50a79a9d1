"""How kernels are compiled.

Numba's cache does not notice a change to a jitted helper in another file, so each kernel lives in
one file with all that it calls.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Numba caches beside the source, or else in the user's cache folder.

    When it can write to neither, as in a read-only container, each process compiles for itself.
    """
    try:
        return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    except RuntimeError:
        return cast(_Function, numba.njit(nogil=True, error_model="numpy")(function))


def compile_for(function: Any, *arguments: object) -> None:
    """Now, and for these types alone: compiling for another layout would stall every session."""
    function.compile(arguments)
    function.disable_compile()
