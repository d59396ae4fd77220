"""Word processors store text in the font Symbol by its own codes, in which "m" is μ."""

# Codes from 0x20 and from 0xA0. A space stands for one that is unused or a piece of a large sign.
LOWER = (
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
)
UPPER = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…  ↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑           ⟩∫"
# The codes are also stored moved into the private use area.
PRIVATE_USE = 0xF000
CHARACTERS = {
    code + shift: character
    for first, characters in ((0x20, LOWER), (0xA0, UPPER))
    for code, character in enumerate(characters, first)
    for shift in (0, PRIVATE_USE)
}


def as_printed(text: str, font: str | None) -> str:
    return text.translate(CHARACTERS) if font and font.casefold() == "symbol" else text
