"""Errors, split by whose fault they are. A message is one line that says what to do."""


class LivegrainError(Exception):
    """Base of every error that livegrain raises on purpose."""


class InputError(LivegrainError):
    """A file, argument or request is wrong. The same call will fail again."""


class SetupError(LivegrainError):
    """A setting, model or system program is missing or wrong. The operator must fix it."""


class UnavailableError(LivegrainError):
    """A server is unreachable or full. A retry may succeed."""


class NotFoundError(InputError):
    """There is no such session, or it has been erased."""


class ConflictError(InputError):
    """The session's present state does not allow the request."""


class EndedError(ConflictError):
    """The session has ended, and will allow no more requests."""
