"""The layout of a file that is too long to be read whole for each entry."""

import pytest
from beancount.scripts.format import align_beancount

from beanrecon.store import alignment
from beanrecon.store.disk import FileBatch


def entry(account, number):
    return f'\n2026-01-05 * "Lunch"\n  {account}  {number} USD\n  Assets:Cash\n'


@pytest.mark.parametrize("account", ["Expenses:Tea", "Expenses:Middling", "Expenses:Longer-Than-Any-Other"])
@pytest.mark.parametrize("number", ["4.00", "400.00", "4000000.00"])
def test_a_formatted_file_stays_so_when_its_widest_entry_is_far_from_the_end(
    tmp_path, monkeypatch, account, number
):
    monkeypatch.setattr(alignment, "_END", 300)
    path = tmp_path / "main.beancount"
    old = align_beancount(entry("Expenses:Rather-Long", "1200.00") + entry("Expenses:Food", "12.00") * 20)
    path.write_text(old)
    with FileBatch(path) as batch:
        alignment.add_entries(batch, path, entry(account, number).lstrip())
    assert path.read_text() == align_beancount(old + entry(account, number))
    with FileBatch(path) as batch:
        alignment.remove_entries(batch, path, [old.count("\n") + 2], keep_gaps=False)
    assert path.read_text() == old
