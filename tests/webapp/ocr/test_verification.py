import pytest

from webapp.ocr.corrections import correct_page


@pytest.fixture
def test_set(scored):
    return scored().test_set


def address(test_set, number=1):
    return f"/api/v1/test-sets/{test_set.pk}/versions/{number}/verification/"


def test_only_a_second_person_verifies(test_set, client_of):
    assert client_of("viewer").post(address(test_set)).status_code == 403
    assert "a second person" in client_of("editor").post(address(test_set)).text
    assert test_set.truth.verified_at is None
    assert client_of("reviewer").post(address(test_set)).json()["verified_by"] == "reviewer"
    assert "already verified" in client_of("owner").post(address(test_set)).text


def test_a_correction_is_not_verified_by_the_mark_before_it(test_set, client_of, people):
    reviewer = client_of("reviewer")
    reviewer.post(address(test_set))
    correct_page(test_set.pages.first(), text="at dusk", based_on=1, by=people["reviewer"])
    assert "Not verified" in reviewer.get(test_set.get_absolute_url()).text
    assert "corrected since version 1" in client_of("owner").post(address(test_set)).text
    assert reviewer.post(address(test_set, 2)).status_code == 200


def test_only_the_verifier_takes_the_mark_back(test_set, client_of, collection):
    page = f"/collections/{collection.pk}/ocr/sets/{test_set.pk}/versions/1/verify/"
    reviewer = client_of("reviewer")
    assert "verified version 1 on" in reviewer.post(page, follow=True).text
    assert client_of("owner").delete(address(test_set)).status_code == 400
    assert "Nobody has verified" in reviewer.post(page, {"withdraw": ""}, follow=True).text


def test_truth_with_an_unreadable_page_cannot_be_verified(scored, client_of):
    test_set = scored(
        {"1.gt.txt": "low tide", "2.xml": '<?xml version="1.0"?><PcGts><Page>'}
    ).test_set
    assert "every page has its text" in client_of("reviewer").post(address(test_set)).text
