"""The exceptions that spark raises on purpose."""


class SparkError(ValueError):
    """A wrong option or schema, or a file that can't be used. The message names the cause.

    Damage in a reply is never an exception: it is a `Problem` event.
    """


class UnreadableInput(SparkError):
    """The input is UTF-16, or was stored by a later release."""
