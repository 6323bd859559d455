"""What can go wrong that is not a bug. Each message says where, what was found, and what to do."""


class MulticueError(Exception):
    """A problem with the user's call or files."""


class UsageError(MulticueError):
    """The arguments make no sense, alone or together."""


class TableError(MulticueError):
    """A table of labels, codes or results cannot be used as it is."""


class ReadError(MulticueError):
    """One input cannot be read. It becomes an `error` record, and the run goes on."""


class ModelError(MulticueError):
    """A model file, or the encoder's weights, are missing, damaged or of another version."""
