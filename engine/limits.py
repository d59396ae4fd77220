"""The largest input that Pressmark accepts. docs/operation.md lists the same figures."""

MIB = 1024**2
GIB = 1024**3

FILE_BYTES = 4 * GIB
PAGES = 20_000
PAGE_PIXELS = 300_000_000
ZIP_MEMBERS = 100_000
ZIP_BYTES = 32 * GIB
ZIP_DEPTH = 2
TEXT_BYTES = 64 * MIB
TABLE_ROWS = 1_000_000
