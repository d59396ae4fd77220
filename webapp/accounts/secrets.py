"""Secrets that are shown once and stored only as a digest."""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_hex(24)


def digest_of(secret: str) -> str:
    # A fast hash will do: the secret is random, so it cannot be guessed from a list.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
