"""Makes test pages whose text is known: sets them in type, and simulates their capture."""
