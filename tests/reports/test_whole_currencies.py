"""A currency with no minor unit is shown with no decimals."""

import re
import zipfile

from tests.ledgers import BANK, HEADER


def test_yen_has_no_decimals_in_messages_tables_or_the_packet(ledger):
    books = ledger(
        f'2026-01-05 * "Lawson"\n  {BANK}  -1210 JPY\n  Expenses:Meals\n', header=HEADER.replace("USD", "JPY")
    )
    rows = "2026-01-05,LAWSON,-1200,98800\n2026-01-31,LAWSON,-800,98000"
    path = books.file("bank.csv", f"Date,Description,Amount,Balance\n{rows}\n")
    shown = [books.run("import", path, "--account", BANK).output]
    shown += [books.run(*words).output for words in (["reconcile"], ["spending"], ["close", "2026-01"])]
    page, workbook = books.folder / "packet.html", books.folder / "packet.xlsx"
    books.run("packet", "2026-01", "--output", page, "--xlsx", workbook)
    statements = re.sub(
        r'<section id="ratios".*?</section>|<style.*?</style>', "", page.read_text(), flags=re.S
    )
    for text in (*shown, statements):
        assert re.findall(r".{0,40}\d\.00\b", text) == []
    assert "1,210" in shown[2]
    with zipfile.ZipFile(workbook) as archive:
        assert b'formatCode="#,##0"' in archive.read("xl/styles.xml")
