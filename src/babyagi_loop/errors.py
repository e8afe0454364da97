"""The errors this package raises. A failed program or run is a returned result, never one of these."""


class Error(Exception):
    """A fault that the user can cure. The message names the cause and the cure."""


class SetupError(Error):
    """This machine, a setting or a stored file is not as the product needs it."""


class UsageError(Error):
    """The request cannot be carried out as given."""
