import re

import pytest

from fava_beanrecon.tokens import token
from tests.fava.browsing import OURS, Site, text_of
from tests.ledgers import BANK, run, txn

HOSTS = "\"fava_beanrecon\" \"{'hosts': ['books.example']}\""


@pytest.fixture
def books(ledger):
    made = ledger()
    made.statement("2026-01-05,FEE,-3.00")
    return made


def leave_it(site, headers, endpoint="act"):
    """Answer the one open item, with these headers. The test client opens no connection."""
    fields = {"action": "decide", "answer": "confirm", "groups": token(site.books().groups[0])}
    return site.post(endpoint, headers, version=site.books().version, **fields)


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "http://["},
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:8000"},
        {"Origin": "http://localhost.other.example"},
        {"Origin": "http://localhost", "Sec-Fetch-Site": "cross-site"},
        {"Origin": "http://localhost", "Sec-Fetch-Site": "same-site"},
        {"Origin": "http://other.example", "Host": "other.example", "Sec-Fetch-Site": "same-origin"},
        {"Origin": "http://notlocalhost", "Host": "notlocalhost", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_a_write_from_another_origin_or_under_another_name_is_refused(books, headers):
    site = Site(books.path)
    before = site.snapshot()
    assert [leave_it(site, headers, endpoint).status_code for endpoint in ("act", "preview")] == [403, 403]
    assert site.snapshot() == before


@pytest.mark.parametrize(
    ("origin", "host"),
    [
        ("http://localhost:5000", "localhost:5000"),
        ("http://127.0.0.1:5000", "127.0.0.1:5000"),
        ("http://[::1]:5000", "[::1]:5000"),
        ("https://books.example", "books.example"),
        ("https://books.example", "127.0.0.1:5000"),  # a proxy that passes on its own Host
    ],
)
def test_a_write_from_our_own_page_is_carried_out(books, origin, host):
    books.edit('"fava_beanrecon"', HOSTS)
    assert leave_it(Site(books.path), OURS | {"Origin": origin, "Host": host}).status_code == 200
    assert not books.groups(review=True)


@pytest.mark.parametrize("listed", ["books.example", "Books.Example:8080"])
@pytest.mark.parametrize("host", ["127.0.0.1:5000", "fava:5000", "books.example", "books.example:8080"])
def test_a_listed_host_may_write_through_a_proxy_over_plain_http(books, listed, host):
    books.edit('"fava_beanrecon"', HOSTS.replace("books.example", listed))
    headers = {"Origin": "http://books.example:8080", "Host": host}
    assert leave_it(Site(books.path), headers).status_code == 200


@pytest.mark.parametrize(
    ("listed", "headers", "remedy"),
    [
        ("books.example", {"Origin": "http://other.example"}, "['other.example']"),
        ("books.example", {"Origin": "http://a.books.example"}, "['a.books.example']"),
        ("books.example", {"Origin": "http://[fd00::1]:81"}, "['[fd00::1]:81']"),
        ("books.example", {"Origin": "http://books.example:81", "Host": "books.example:8080"}, ":81']"),
        ("books.example:8080", {"Origin": "http://books.example:81"}, "['books.example:81']"),
        (
            "books.example",
            {"Origin": "https://books.example:81", "Sec-Fetch-Site": "same-site"},
            "tab of its own",
        ),
        ("books.example", {"Host": "books.example"}, "pass on the Origin"),
    ],
)
def test_listing_a_host_lets_no_other_page_write_and_each_refusal_has_a_remedy(
    books, listed, headers, remedy
):
    books.edit('"fava_beanrecon"', HOSTS.replace("books.example", listed))
    response = leave_it(Site(books.path), headers)
    assert response.status_code == 403
    assert remedy in response.json["message"]
    assert books.groups(review=True)


def test_a_mistyped_setting_is_named(books):
    books.edit('"fava_beanrecon"', HOSTS.replace("hosts", "host"))
    assert "only setting" in leave_it(Site(books.path), OURS).json["message"]


def test_nothing_is_written_by_a_get(books):
    site = Site(books.path)
    assert site.client.get(f"{site.address}act?action=lock", headers=OURS).status_code == 404


def test_read_only_mode_offers_no_write_and_takes_none(example):
    example.press(example.item("CHECK 2007").find_parent(class_="case"), "Draft", to="a@b.example")
    site = Site(example.path, read_only=True)
    for address in [*site.every_view(), {"view": "close", "month": "2026-03"}]:
        assert not site.view(**address).select_one(".screen").select("form, button, [type=checkbox]"), address
    assert "Expenses:Repairs" in site.item("CHECK 2007").select_one(".booking").text
    assert leave_it(site, OURS).status_code == 401


def test_incognito_mode_leaves_no_amount_in_text_attributes_charts_messages_or_downloads(example):
    example.press(example.item("CHECK 2007").find_parent(class_="case"), "Draft", to="a@b.example")
    run("queue", example.path, "escalate", example.item("855.00")["id"][5:], "--why", "About 855.00")
    site = Site(example.path, incognito=True)
    upload = [("bank.csv", "Date,Description,Amount\n2026-05-05,ATM 2026.50,-61.75\n2026-05-06,X,4.10.2\n")]
    for address in [*site.every_view(), {"view": "close", "month": "2026-03"}, None]:
        page = site.view(**address) if address else site.preview(upload, **{"account-0": BANK})
        drawing = ("d", "points", "x", "y", "cx", "cy", "r", "width", "height", "opacity", "stroke-width")
        values = [
            str(value)
            for tag in page.find_all(True)
            for name, value in tag.attrs.items()
            if not (name in drawing and tag.find_parent("svg"))
        ]
        everything = re.sub(r"[0-9a-f]{16}\.[0-9a-f]{6}", "", " ".join([page.get_text(" "), *values]))
        assert not re.findall(r".{0,30}\d[.,]\d+", everything), address
    assert "differ by XX.XX" in text_of(site.item("Sprocket"))
    assert "2026-04-15" in text_of(site.item("Sprocket"))
    assert not site.view("reconcile", show="enquiries").find(string=re.compile("Approve this"))
    assert "give or take XX.XX" in site.press(site.item("Sprocket"), "Book", rule="on")["message"]
    for table in ("", "&table=proofs"):
        assert site.client.get(f"{site.address}packet?month=2026-03{table}").status_code == 403
    assert "855.00" in example.view("reconcile").text  # the two modes share their templates


def test_an_action_on_a_stale_page_is_refused_and_the_next_page_is_fresh(books):
    site = Site(books.path)
    shown = site.item("FEE")
    books.append(txn("2026-01-05", "Fee", "-3.00"))
    before = site.snapshot()
    assert "has changed" in site.press(shown, "Book", 409, account="Expenses:Fees")["message"]
    assert site.post(action="lock", month="2026-01").status_code == 409
    assert site.snapshot() == before
    assert "Nothing needs review" in site.view("reconcile").text


def test_an_answer_that_waited_in_line_is_refused_if_its_item_has_changed(books):
    site = Site(books.path)
    shown = site.item("FEE")
    version = site.press(shown, "Leave it")["version"]
    assert (
        "has changed" in site.press(shown, "Book", 422, account="Expenses:Fees", version=version)["message"]
    )


def test_hostile_text_stays_text_in_the_page_and_in_the_ledger(ledger):
    markup = "<img src=x onerror=alert(1)>'{{7*7}}</script>`<i>`"
    books = ledger(txn("2026-01-09", f'\\"{markup}', "-8.00", payee=markup))
    books.statement(f'2026-01-05,"""{markup}\u202e",-3.00\n2026-01-06,{markup},bad\n2026-06-30,FEE,-1.00')
    site = Site(books.path)
    why = f'"\n2026-01-01 open Assets:Planted\n{markup}'
    site.press(site.item("-1.00"), "Book", account="Expenses:Fees", why=why)
    for address in site.every_view():
        page = site.view(**address, q="<img", bank=BANK)
        assert not page.select("img, script, [onerror]"), address
        assert "\u202e" not in str(page)
    assert markup in site.item("-3.00").text
    assert markup in site.view("log").text
    assert not site.view("reconcile", q='"><img src=x>').select("img")
    assert "Assets:Planted" not in site.books().opens
    assert not books.errors()
