DONORS = """first_name,last_name,email,address,zip,home,do_not_mail,total_giving
John,Jones,jones@example.org,1 Oak St,60608,h1,N,$100.00
John,Jones,jones@example.org,1 Oak Street,60608,,Y,40.00-
Meghan,Jones,jones@example.org,1 Oak St,60608,h1,N,0.10
Bo,Ray,bo@example.org,9 Elm Rd,10001,,N,5
"""


def test_the_mailing_list_follows_the_golden_records_whose_totals_hold_no_relative(manager):
    manager.upload("donors", DONORS)
    manager.set_rules(
        matching={"method": "rules", "rules": ["email"]},
        merge_list={"household": "home", "keep_apart": False},
    )
    manager.job("cluster-runs/")
    assert [x["total_giving"] for x in manager.export("golden.csv")] == ["60.00", "0.10", "5"]

    def listed():
        rows = manager.export("mailing-list.csv")
        return [(x["addressee"], x["total_giving"], x["do_not_mail"]) for x in rows]

    assert listed() == [("John and Meghan Jones", "60.10", "Y"), ("Bo Ray", "5", "N")]
    page = manager.page("golden/mailing-list/").text
    assert "John and Meghan Jones" in page
    assert "results are out of date:" not in page
    manager.call("post", "entities/E0000002/overrides/", {"attribute": "address", "value": "2 Ash"})
    assert [row[0] for row in listed()] == ["John Jones", "Meghan Jones", "Bo Ray"]
