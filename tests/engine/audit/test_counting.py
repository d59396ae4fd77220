import pytest

from engine.audit.counting import Count, Rule, count_errors


@pytest.mark.parametrize(
    ("truth", "output"),
    [
        ("Daſs die Waſſer⸗", "dass die Wasser-"),
        ("uͤber das ﬁscher⸗boot", "über das fischerboot"),
        ("„Ebbe“ — und Flut !", '"Ebbe" - und Flut!'),
        ("l’œuvre", "l'oeuvre"),
        ("har-\nbour  dues", "harbour dues"),
        ("\u200fשלום", "שלום"),
    ],
)
def test_a_printers_forms_are_errors_only_by_the_exact_rule(truth, output):
    assert count_errors(truth, output).errors == 0
    assert (count_errors(truth, output, Rule.EXACT).errors > 0) == ("\u200f" not in truth)


@pytest.mark.parametrize(
    ("truth", "output", "count"),
    [
        ("the morning boat", "the moming boat", Count(16, 2)),
        ("Waſſer", "Waffer", Count(6, 2)),
        ("côte", "cote", Count(4, 1)),
        ("1871-72", "187172", Count(7, 1)),
        ("low tide", "", Count(8, 8)),
        ("", "~ i", Count(0, 3)),
        ("ज्वार", "ज्वर", Count(2, 1)),
    ],
)
def test_misreadings_are_counted_in_clusters(truth, output, count):
    assert count_errors(truth, output) == count
