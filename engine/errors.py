class InputError(Exception):
    """An expected refusal. Its message names the cause and the remedy, for a librarian."""
