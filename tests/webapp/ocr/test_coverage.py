from webapp.ocr.conditions import set_conditions


def test_coverage_is_known_without_a_run_and_follows_corrections(filed, work, client_of):
    test_set, client = filed().test_set, client_of("reviewer")
    tab, api = f"{test_set.get_absolute_url()}coverage/", f"/api/v1/test-sets/{test_set.pk}/"
    assert "no pages yet" in client.get(tab).text
    assert client.get(f"{api}coverage/").status_code == 400
    work()
    set_conditions(test_set, test_set.pages.all(), {"dpi": "300"})
    assert "It has 1 of the" in client.get(tab).text
    assert "z" in client.get(f"{api}coverage/").json()["characters"][0]["missing"]
    correction = {"text": "zone", "based_on": 1}
    client.post(f"{api}pages/{test_set.pages.last().pk}/corrections/", correction)
    assert "z" in client.get(f"{api}coverage/").json()["characters"][0]["present"]


def test_a_report_has_its_sets_coverage_its_conjuncts_and_the_checklist(scored, client_of):
    test_run, client = (
        scored({"1.txt": "पक्ष में पत्र है"}, {"1.txt": "पक्ष में पत है"}),
        client_of("viewer"),
    )
    record = client.get(f"/api/v1/test-runs/{test_run.pk}/report/").json()
    of_set = client.get(f"/api/v1/test-sets/{test_run.test_set_id}/coverage/").json()
    assert record["coverage"] == of_set
    assert [(c["conjunct"], c["wrong"]) for c in record["conjuncts"]] == [("त्र", 1), ("क्ष", 0)]
    assert {check["answer"] for check in record["checklist"]} == {"unknown"}
