"""The miner of recurring patterns in lines of text, which fields and records both learn from."""
