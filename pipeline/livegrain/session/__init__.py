"""A session's record and its rules. Nothing here uses a socket, a clock or the environment."""
