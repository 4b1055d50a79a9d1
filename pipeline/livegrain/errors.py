"""Errors, split by whose fault they are. A message is one line that says what to do."""


class LivegrainError(Exception):
    """Base of every error that livegrain raises on purpose."""


class InputError(LivegrainError):
    """A file, argument or request is wrong. The same call will fail again."""


class SetupError(LivegrainError):
    """A setting, model or system program is missing or wrong. The operator must fix it."""


class UnavailableError(LivegrainError):
    """A server is unreachable or full. A retry may succeed."""
