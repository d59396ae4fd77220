"""Check digits. The site imports this at start, so it imports nothing heavy."""


def has_valid_check_digit(isbn: str) -> bool:
    """Of an ISBN's 10 or 13 digits, or an ISSN's 8."""
    digits = [10 if character == "X" else int(character) for character in isbn]
    if len(digits) in (8, 10):
        return sum(place * digit for place, digit in enumerate(digits[::-1], 1)) % 11 == 0
    return (sum(digits[::2]) + 3 * sum(digits[1::2])) % 10 == 0
