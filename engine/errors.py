class InputError(Exception):
    """An expected refusal. Its message names the cause and the remedy, for a librarian."""


def describe_unexpected(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"The server could not read or write a file: {error.strerror}."
    return f"Unexpected error: {type(error).__name__}: {error}"
