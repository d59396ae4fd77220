"""Read-only links, which an owner makes for people and programs that have no account."""
