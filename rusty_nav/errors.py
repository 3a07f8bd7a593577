"""The one error that users are meant to see."""


class InputError(ValueError):
    """A file, parameter or message that cannot be used. The text names it and the cause."""


def printable(text: object) -> str:
    """Spell out control characters, so that a user's text cannot steer a terminal."""
    return ''.join(char if char.isprintable() else repr(char)[1:-1] for char in str(text))
