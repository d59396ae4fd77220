"""Labels text fragments with fields, by patterns mined from them (Lecerf and Chidlovskii)."""
