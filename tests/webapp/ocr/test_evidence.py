from webapp.ocr.views import pages

LINES = [f"line {number} at home" for number in range(30)]


def test_a_confusion_leads_to_each_place_and_each_place_to_its_row(scored, client_of, monkeypatch):
    monkeypatch.setattr(pages, "ROWS_PER_SCREEN", 10)
    misread = [*LINES[:25], "line 25 at horne", *LINES[26:]]
    test_run = scored(
        {"1.txt": "come in", "2.txt": "\n".join(LINES)},
        {"1.txt": "corne ln", "2.txt": "\n".join(["Line 0 at home", *misread[1:]])},
    )
    viewer, report = client_of("viewer"), test_run.get_absolute_url()
    assert "places/?truth=m&amp;output=rn" in viewer.get(report).text
    listed = viewer.get(f"{report}places/", {"truth": "m", "output": "rn"})
    (_, _), (page, place) = listed.context["page"]
    assert "co<ins>rn</ins>e ln" in listed.text
    shown = viewer.get(f"{report}pages/{page.pk}/", {"at": place.index})
    assert (shown.context["rows"].number, shown.context["here"].number) == (3, 26)
    assert shown.text.count('id="here"') == 1


def test_the_api_lists_the_places_of_a_lost_space(scored, client_of):
    test_run = scored({"1.txt": "low tide"}, {"1.txt": "lowtide"})
    path = f"/api/v1/test-runs/{test_run.pk}/places/?truth=%20"
    (place,) = client_of("viewer").get(path).json()["results"]
    assert (place["truth"], place["output"]) == (["low", " ", "tide"], ["low", "", "tide"])
    assert client_of("outsider").get(path).status_code == 404
