from collections.abc import Iterable, Mapping
from string import ascii_lowercase, digits

# Undo has this one.
TAKEN = "z"


def assign_keys(labels: Iterable[str], had: Mapping[str, str] | None = None) -> dict[str, str]:
    """A key for each label, an initial where one is free. Past 35 labels, some get "".

    A label keeps the key that it `had`, since a practised hand no longer reads them.
    """
    keys = {label: (had or {}).get(label, "") for label in labels}
    free = [key for key in ascii_lowercase + digits if key not in {TAKEN, *keys.values()}]
    for choices in (_initials, str.lower, lambda _: "".join(free)):
        for label in keys:
            if not keys[label] and (key := next((c for c in choices(label) if c in free), "")):
                keys[label] = key
                free.remove(key)
    return keys


def _initials(label: str) -> str:
    return "".join(word[0] for word in label.lower().split())
