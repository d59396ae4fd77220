import random
import string

import pytest

from engine.audit.counting import count_errors
from engine.audit.estimates import POOR
from engine.audit.estimator import estimate_pages
from engine.text.layer import Block, Layer, Line, Word
from tests.support import CORPUS

PROSE = """\
The harbour was built in the year 1794, when the trade of the town
had outgrown the old quay. Mr. Thackeray, who was then the mayor,
wrote that the merchants could no longer bring their ships within
a mile of the warehouses, and that much of the corn was spoiled be-
fore it could be landed. The work took eleven years, and cost more
than twice the sum which had been promised. “We have a harbour,”
he said at the opening, “and our children will have the debt.”
Nothing of the first pier is now to be seen, except at low water."""
MISREAD = (
    PROSE.replace("which", "wliich").replace("merchants", "rnerchauts").replace("years", "ycars")
)
ICELANDIC = """\
Höfnin var byggð þegar verslun bæjarins hafði vaxið svo mikið að
gamla bryggjan dugði ekki lengur. Kaupmennirnir gátu ekki komið
skipum sínum að landi og mikið af korninu skemmdist áður en það
komst í hús. Verkið tók ellefu ár og kostaði meira en tvöfalt það
sem lofað hafði verið. Nú sést ekkert af fyrstu bryggjunni."""
BASQUE = """\
Portua herriko merkataritza asko hazi zenean eraiki zuten, kai zaharra
txikiegia zelako. Merkatariek ezin zituzten beren ontziak biltegietara
hurbildu, eta gari asko hondatzen zen lehorreratu aurretik. Lanek hamaika
urte iraun zuten, eta agindutakoaren bikoitza baino gehiago kostatu ziren."""
CHINESE = (
    "这个港口建于十八世纪末，当时镇上的贸易已经超过了旧码头的能力。"
    "商人们无法把船开到仓库附近，许多粮食在上岸之前就坏了。"
)


def estimate(text, language=""):
    return estimate_pages([Layer.of_text(text)], language)[0]


def garbled(text, share, letters=string.ascii_lowercase):
    chance = random.Random(0)
    return "".join(
        chance.choice(letters) if one.isalpha() and chance.random() < share else one for one in text
    )


def doubted(text):
    pairs = zip(text.splitlines(), estimate(text).lines, strict=True)
    return [line[start:end] for line, found in pairs for start, end in found.doubts]


def test_good_text_is_rated_good_and_no_word_of_it_is_doubted():
    found = estimate(PROSE)
    assert found.language == "eng"
    assert found.low <= found.cer < 0.005
    assert doubted(PROSE) == []


@pytest.mark.parametrize("share", [0.03, 0.1, 0.25])
def test_the_estimate_follows_the_true_rate(share):
    text = garbled(PROSE, share)
    count, found = count_errors(PROSE, text), estimate(text)
    assert found.low < found.cer < found.high
    assert 0.5 < found.cer / (count.errors / count.characters) < 2


def test_misread_words_are_doubted_without_their_punctuation():
    assert doubted(MISREAD) == ["rnerchauts", "ycars", "wliich"]


def test_a_doubt_keeps_its_place_after_characters_that_folding_changes():
    text = MISREAD.replace("than twice the sum", "than\u00a0 ﬁve… times the ſum")
    assert "wliich" in doubted(text)


def test_lines_share_out_the_pages_errors_and_count_characters_as_a_check_does():
    found = estimate(MISREAD)
    errors = [line.errors for line in found.lines]
    assert sum(errors) == pytest.approx(found.cer * found.characters)
    assert set(sorted(range(8), key=errors.__getitem__)[-3:]) == {2, 4, 5}
    assert [line.characters for line in found.lines] == [
        count_errors(line, line).characters for line in MISREAD.splitlines()
    ]


def test_long_s_and_ligatures_are_not_errors():
    old = PROSE.replace("sh", "ſh").replace("st", "ſt").replace("fi", "ﬁ")
    assert estimate(old).cer == estimate(PROSE).cer


@pytest.mark.parametrize(
    "more", [CHINESE, "ἐν ἀρχῇ ἦν ὁ λόγος", "London, MDCCXCIV"], ids=["zh", "grc", "year"]
)
def test_quotations_in_other_scripts_and_roman_numbers_are_not_errors(more):
    assert estimate(f"{PROSE}\n{more}").cer < 0.01


def test_a_page_that_has_lost_its_spaces_is_poor():
    assert estimate(PROSE.replace(" ", "")).cer > POOR


def test_unrelated_pages_leave_an_estimate_alone_and_a_volume_teaches_its_names():
    def beside(text, *others):
        return estimate_pages([Layer.of_text(one) for one in (text, *others)])[0].cer

    stranger = "Boil the plums with sugar until they are soft, and then leave them to cool."
    assert beside(MISREAD, stranger) == beside(MISREAD)
    named = PROSE.replace("merchants", "Vlorbecks").replace("warehouses", "staithgarths")
    assert beside(named, named.replace("1794", "1802"), named.upper()) < beside(named)


def test_a_page_keeps_its_own_language_among_others():
    french = "Le port de la ville est grand, et il y a dans la rue une maison pour les amis du roi."
    found = estimate_pages([Layer.of_text(PROSE), Layer.of_text(french)])
    assert [one.language for one in found] == ["eng", "fra"]


def test_low_confidences_raise_the_estimate():
    def read_with(confidence):
        lines = []
        for line in PROSE.splitlines():
            sure = [Word(one, None, confidence if "o" in one else 0.96) for one in line.split()]
            lines.append(Line(line, None, tuple(sure)))
        return estimate_pages([Layer((Block(tuple(lines)),))])[0]

    assert sum(line.errors for line in read_with(0.2).lines) > read_with(0.95).cer * len(PROSE)


def test_good_icelandic_is_good_and_bad_icelandic_is_bad():
    good, bad = estimate(ICELANDIC), estimate(garbled(ICELANDIC, 0.25))
    assert good.language == "isl"
    assert good.cer < 0.02 < POOR < bad.cer


@pytest.mark.parametrize(
    ("text", "name"), [(BASQUE, "Basque"), (CHINESE, "Chinese")], ids=["eu", "zh"]
)
def test_a_language_that_cannot_be_judged_is_named(text, name):
    found = estimate(text, "eng")
    assert found.cer is None
    assert name in found.reason
    assert found.characters > 50
    assert not any(line.errors or line.doubts for line in found.lines)


@pytest.mark.parametrize("letters", [string.ascii_lowercase, string.ascii_letters + "0189^~|"])
def test_garbage_of_no_language_is_poor(letters):
    assert estimate(garbled(PROSE, 1, letters)).cer > 2 * POOR


def test_each_page_of_a_span_gets_its_own_estimate_whatever_its_neighbours():
    texts = [
        PROSE,
        "",
        "12",
        garbled(PROSE, 0.2),
        CHINESE,
        "\ufeff\n-\n\u0301",
        PROSE.replace("\n", " "),
    ]
    layers = [Layer.of_text(text) for text in texts]
    found = estimate_pages(layers, "no such language")
    assert [len(one.lines) for one in found] == [len(layer.lines) for layer in layers]
    assert [one.cer is None for one in found] == [False, True, True, False, True, True, False]
    assert all(bool(one.reason) == (one.cer is None) for one in found)
    assert max(found[0].cer, found[-1].cer) < 0.02 < POOR < found[3].cer
    assert estimate_pages([]) == []


@pytest.mark.corpus
@pytest.mark.parametrize("books", ["sanskrit-books", "tamil-books", "kannada-books"])
def test_true_text_of_old_indian_books_is_never_called_poor(books):
    truths = sorted((CORPUS / "ocr" / books / "truth").glob("*.txt"))
    found = estimate_pages([Layer.of_text(path.read_text("utf-8")) for path in truths])
    assert max(one.cer or 0 for one in found) <= POOR
