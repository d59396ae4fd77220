class InputError(Exception):
    """An expected refusal. Its message names the cause and the remedy, for a librarian."""


class ServerError(Exception):
    """Something of ours is missing, damaged or slow. The input is not to blame.

    Another try may succeed, so this is never turned into a refusal or stored in a result.
    """


def describe_unexpected(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"The server could not read or write a file: {error.strerror}."
    return f"Unexpected error: {type(error).__name__}: {error}"
