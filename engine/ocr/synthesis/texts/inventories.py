"""Lists all of a language's characters, or all its syllables and conjuncts, in rows."""

import string
from collections.abc import Iterator, Sequence

from engine.ocr.scripts import Language

# Unicode does not say which conjuncts of three or more consonants are in use.
LONGER_CONJUNCTS = {
    "Devanagari": (
        "क्ष्ण क्ष्म क्ष्य क्त्र क्ट्र ङ्क्ष च्छ्व ज्ज्व त्त्व त्म्य त्र्य "
        "त्स्न त्स्य द्ध्य द्र्य न्त्र न्त्य न्द्र न्द्व न्ध्य न्ध्र म्प्र "
        "म्प्य र्त्य र्द्ध र्ध्व र्म्य र्श्व र्ष्य ष्ट्र ष्ट्य ष्प्र स्क्र "
        "स्ट्र स्त्र स्थ्य स्प्र"
    ),
    "Bengali": (
        "ক্ষ্ণ ক্ষ্ম ক্ষ্য ঙ্ক্ষ চ্ছ্ব জ্জ্ব ত্ত্ব ত্ম্য ন্ত্র ন্ত্ব ন্দ্র ন্দ্ব ন্ধ্য ম্প্র ম্ভ্র র্ধ্ব র্শ্ব ষ্ট্র ষ্ক্র স্ত্র স্থ্য"
    ),
    "Gujarati": ("ક્ષ્ણ ક્ષ્મ ક્ષ્ય જ્જ્વ ત્ત્વ ત્મ્ય ત્ર્ય ત્સ્ય ન્ટ્ર ન્દ્ર ન્ધ્ય ર્ધ્વ ર્શ્વ ષ્ટ્ર સ્ક્ર સ્ટ્ર સ્ત્ર સ્થ્ય"),
    "Odia": ("କ୍ଷ୍ଣ କ୍ଷ୍ମ କ୍ଷ୍ୟ ଙ୍କ୍ଷ ଜ୍ଜ୍ୱ ତ୍ତ୍ୱ ନ୍ତ୍ର ନ୍ଦ୍ର ନ୍ଦ୍ୱ ନ୍ଧ୍ୟ ମ୍ପ୍ର ର୍ଣ୍ଣ ର୍ତ୍ତ ର୍ଦ୍ଧ ଷ୍ଟ୍ର ସ୍ତ୍ର ସ୍ଥ୍ୟ"),
    "Telugu": ("క్ష్ణ క్ష్మ క్ష్య జ్జ్వ త్త్వ త్మ్య త్ర్య త్స్న త్స్య ద్ర్య ర్ధ్వ ర్శ్వ ర్థ్య ష్ట్ర స్క్ర స్ట్ర స్త్ర స్థ్య"),
    "Kannada": ("ಕ್ಷ್ಣ ಕ್ಷ್ಮ ಕ್ಷ್ಯ ಜ್ಜ್ವ ತ್ತ್ವ ತ್ಮ್ಯ ತ್ರ್ಯ ತ್ಸ್ನ ತ್ಸ್ಯ ದ್ರ್ಯ ರ್ಧ್ವ ರ್ಶ್ವ ರ್ಥ್ಯ ಷ್ಟ್ರ ಸ್ಕ್ರ ಸ್ಟ್ರ ಸ್ತ್ರ ಸ್ಥ್ಯ"),
    "Malayalam": ("ക്ഷ്ണ ക്ഷ്മ ക്ഷ്യ ക്ട്ര ത്ത്വ ത്മ്യ ത്സ്യ ദ്ധ്യ ന്ത്ര ന്ത്യ ന്ദ്ര ന്ധ്യ മ്പ്യ മ്പ്ര ഷ്ട്ര സ്ക്ര സ്ത്ര സ്ഥ്യ"),
}
# Latin has no conjuncts. These are the runs of letters that type joins, or that OCR confuses.
LATIN_CLUSTERS = "ff fl ffi ffl ft ct st rn cl vv ch sh th wh ph ck ng str scr spl thr"
LATIN_VOWELS = "aeiou"


def basic_characters(language: Language) -> Iterator[Sequence[str]]:
    yield language.letters
    if language.virama:
        # A sign on its own would be printed on a dotted circle.
        yield [language.consonants[0] + sign for sign in language.signs]
    yield language.digits
    yield language.punctuation


def syllables_and_conjuncts(language: Language) -> Iterator[Sequence[str]]:
    """A row for each consonant, so that any one page has some of both."""
    if not language.virama:
        yield from _latin_syllables()
        return
    # Tamil writes a consonant with its virama where other scripts join it to the next.
    signs = ("", *language.vowel_signs, *([language.virama] if language.script == "Tamil" else []))
    for consonant in language.consonants:
        start = consonant + language.virama
        conjuncts = [conjunct for conjunct in language.conjuncts if conjunct.startswith(start)]
        yield [*(consonant + sign for sign in signs), *conjuncts]
    if language.script in LONGER_CONJUNCTS:
        yield LONGER_CONJUNCTS[language.script].split()


def _latin_syllables() -> Iterator[Sequence[str]]:
    for letter in string.ascii_lowercase:
        if letter not in LATIN_VOWELS:
            yield [first + vowel for first in (letter.upper(), letter) for vowel in LATIN_VOWELS]
    yield LATIN_CLUSTERS.split()
