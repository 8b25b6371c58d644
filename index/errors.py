class SeenitError(Exception):
    """A problem that the user can act on. The message names the cause and the next step."""


class BadInputError(SeenitError):
    """A file, argument or setting that cannot be used as it is."""


class NotFoundError(SeenitError):
    """A thread or other record that was asked for by name and is not there."""
