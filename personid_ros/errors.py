"""The errors that personid raises on purpose."""


class PersonIdError(Exception):
    """A fault that the user can mend. The message is one line that names the cause."""


class InputError(PersonIdError):
    """A file, message or parameter that cannot be used."""


class ModelError(PersonIdError):
    """A neural model that is missing or damaged."""


class StoreError(PersonIdError):
    """A store that cannot be read or written."""
