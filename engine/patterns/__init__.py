"""The miner of recurring patterns in lines of text, which fields and records both learn from.

`elements` generalises tokens, `growth` extends patterns by joining their match sets, so the text is
scanned once, `features` tries them on neighbouring lines, and `selection` keeps the relevant ones.
Each further level and token multiplies the patterns, so `growth` stops at limits that name the
setting to change. Sampling pays only where the minimum support is above its margin; otherwise every
document is mined.
"""
