"""The control for vendors' bank details that changed unverified, and the payments made to them."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

from beanrecon.controls.findings import Finding, NotChecked, Results, masked_account, new_finding
from beanrecon.controls.inputs import Control, Inputs
from beanrecon.controls.records import Vendor, Vendors, bank_account_of
from beanrecon.core.money import money
from beanrecon.core.parties import is_respelling, name_key
from beanrecon.core.references import number_key
from beanrecon.invoices.subledger import VENDOR
from beanrecon.store.transactions import BookedTransaction, totals_by_currency, transaction_value

NAME = "vendor_bank_change"


def check(inputs: Inputs) -> Results:
    """Report each unverified change, and each payment to details that are not trusted."""
    vendors = inputs.records.vendors
    if not any(vendor.details for vendor in vendors.all):
        reason = f"No vendor's bank details are on record. Add {VENDOR} records."
        yield NotChecked(NAME, reason, applies=bool(vendors.all) or inputs.is_business)
        return
    for vendor in vendors.all:
        for before, record in pairwise(vendor.details):
            account = bank_account_of(record)
            if account not in vendor.trusted:
                reason = (
                    f"The bank details of {vendor.name} changed on {record.date}, from the"
                    f" {masked_account(bank_account_of(before))} to the {masked_account(account)}."
                    " No verification of the new account is recorded."
                )
                yield new_finding(NAME, [vendor.key, account, record.date], record.date, reason, [record])
    banks = inputs.roles.money_accounts()
    for vendor, entry in _transactions_to_check(inputs, vendors):
        at_bank = [posting for posting in entry.postings if posting.account in banks]
        for currency, change in totals_by_currency(at_bank).items():
            if change < 0:
                yield from _check_payment(vendor, entry, -change, currency)


CONTROL = Control(NAME, "Vendor's bank details", check)


def _transactions_to_check(inputs: Inputs, vendors: Vendors) -> Iterator[tuple[Vendor, BookedTransaction]]:
    """The transactions with a vendor whose details are in doubt, and those that name a bank account."""
    doubted = [vendor for vendor in vendors.all if vendor.unverified()]
    since = min((vendor.unverified()[0].date for vendor in doubted), default=None)
    entries = [entry for entry in inputs.transactions if entry.date >= since] if since else []
    entries += [
        entry for entry in inputs.with_metadata("bank-account") if not (since and entry.date >= since)
    ]
    known = {
        payee: vendors.find(payee) or _vendor_respelled(payee, doubted)
        for payee in {entry.payee for entry in entries if entry.payee}
    }
    unnamed = [entry for entry in entries if not entry.payee and transaction_value("invoice", entry)]
    billed: dict[object, set[Vendor | None]] = defaultdict(set)
    if unnamed:  # a payment without a payee goes to the one vendor who used its invoice number
        for entry in inputs.with_metadata("invoice"):
            if entry.payee:
                billed[transaction_value("invoice", entry)].add(vendors.find(entry.payee))
    found = [(known[entry.payee], entry) for entry in entries if entry.payee]
    for entry in unnamed:
        if len(billers := billed[transaction_value("invoice", entry)]) == 1:
            found.append((next(iter(billers)), entry))
    return ((vendor, entry) for vendor, entry in found if vendor)


def _vendor_respelled(payee: str, vendors: list[Vendor]) -> Vendor | None:
    initial = name_key(payee)[:1]
    fitting = [
        vendor
        for vendor in vendors
        if any(name_key(name)[:1] == initial and is_respelling(payee, name) for name in vendor.names)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _check_payment(
    vendor: Vendor, entry: BookedTransaction, amount: Decimal, currency: str
) -> Iterator[Finding]:
    in_force = [record for record in vendor.details if record.date <= entry.date]
    account = number_key(str(transaction_value("bank-account", entry) or "")).lstrip("X")
    if not in_force:
        return
    account = account or bank_account_of(in_force[-1])
    # A payment often shows only the last digits, or the account without the bank's code.
    if any(known.endswith(account) for known in vendor.trusted):
        return
    changes = [record for record in vendor.details if bank_account_of(record).endswith(account)]
    paid = f"{money(amount, currency)} was paid to {vendor.name} on {entry.date}"
    if not changes:
        reason = f"{paid}, to an {masked_account(account)} that is not in the vendor's records."
    else:
        reason = (
            f"{paid}. The {masked_account(account)}, on record for this vendor from {changes[0].date},"
            " has no recorded verification."
        )
    facts = [vendor.key, account[-4:], entry.date, amount, currency]
    yield new_finding(NAME, facts, entry.date, reason, [entry, *changes[:1]])
