"""How the local stack fails."""


class StackError(Exception):
    """The local stack could not be installed, started or stopped. The message is for the user."""


class DiedAtStart(StackError):
    """A process ended before it was ready for work."""
