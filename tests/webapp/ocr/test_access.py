from tests.webapp.ocr.conftest import TRUTH, png

ILLUSTRATED = TRUTH | {"gt/1.png": png()}


def test_a_viewer_reads_the_truth_and_cannot_correct_it(scored, client_of):
    page, client = scored().test_set.pages.last(), client_of("viewer")
    assert "low tide" in client.get(page.get_absolute_url()).text
    assert client.post(page.get_absolute_url(), {"text": "x", "based_on": 1}).status_code == 403


def test_a_page_is_found_only_under_its_own_report_or_set(scored, client_of):
    first, second, client = scored(ILLUSTRATED), scored(), client_of("viewer")
    result, page = first.pages.first(), first.test_set.pages.first()
    for address in (
        f"{second.get_absolute_url()}pages/{result.pk}/",
        f"/api/v1/test-runs/{second.pk}/pages/{result.pk}/",
        f"{second.test_set.get_absolute_url()}pages/{page.pk}/",
        f"{second.test_set.get_absolute_url()}uploads/{first.output_id}/",
        f"/api/v1/test-sets/{second.test_set_id}/pages/{page.pk}/image/",
    ):
        assert client.get(address).status_code == 404, address
