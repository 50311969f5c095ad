"""Which account each statement belongs to. Where no evidence says, the user is asked."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from beanrecon.actions.importing.files import ImportFile, usual_currency
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon_importers.model import Question, Statement
from beanrecon_importers.remedies import Give, Omit, Remedy, Run

_FEWEST_DIGITS = 4
# A file continues an export when, on the days that both cover, this share of the rows is the same and
# those rows have this many different texts. Two accounts can have a fee or a subscription in common.
_SHARE_OF_ROWS = 0.8
_FEWEST_TEXTS = 3
# Two exports of one account that overlap by this many days have some row in common.
_SURE_OVERLAP = datetime.timedelta(days=7)
_LONGEST_PAUSE = datetime.timedelta(days=100)  # between a quarterly export's last row and the next's first
_ROUND = 10  # a balance that is a multiple of this may be any account's

_Row = tuple[datetime.date, Decimal, str]


class UnknownAccount(Refusal):
    """A file whose account only the user can name."""


class Number(NamedTuple):
    """An account's number at its bank."""

    account: str
    number: str
    currency: str | None = None  # of the statement that it was learned from


def same_number(one: str, other: str) -> bool:
    """Whether two account numbers agree, as far as masking and shortening let them be compared."""
    short, long = sorted((_unmasked(one), _unmasked(other)), key=len)
    return short == long != "" or (len(short) >= _FEWEST_DIGITS and long.endswith(short))


def _unmasked(number: str) -> str:
    tail = re.split(r"[*•…#]+|[xX]{2,}|\.{3}", number)[-1]
    return re.sub(r"[\W_]", "", tail).upper().lstrip("0").zfill(_FEWEST_DIGITS) if tail.strip() else ""


def known_numbers(books: Books) -> set[Number]:
    """Each `recon-number`, and the numbers of the imported statements."""
    stated = {Number(name, number) for name, each in books.settings.items() for number in each.numbers}
    learned = (Number(each.account, each.record.text("number"), each.currency) for each in books.statements)
    return stated | {each for each in learned if each.number}


def route(books: Books, files: Sequence[ImportFile], default: str | None) -> None:
    """Give each statement its account, or else its file an error.

    `default` is an account that was given for several files. It takes only those that nothing else places.
    """
    router = _Router(books)
    for file in files:
        if file.request.account or file.request.numbers:
            try:
                router.place_as_told(file)
            except Refusal as refusal:
                file.error = refusal
    for file in _unplaced(files):
        router.place_if_known(file, default)
    if default:
        router.place_in_default(files, default)
    _place_by_overlap(books, files)
    _place_by_balance(books, files)
    for file in _unplaced(files):
        file.error = router.unknown_account(file)


def _unplaced(files: Iterable[ImportFile]) -> list[ImportFile]:
    return [file for file in files if not file.error and None in file.accounts]


class _Router:
    """Places statements by their numbers: those that the ledger knows, and those learned in this import."""

    def __init__(self, books: Books) -> None:
        self._books = books
        self._numbers = known_numbers(books)

    def place_as_told(self, file: ImportFile) -> None:
        """Follow what the user said of this one file, unless a known number says otherwise."""
        for index, statement in enumerate(file.statements):
            for number, told in file.request.numbers:
                if same_number(number, statement.account_number):
                    self._check_number(file, statement, told)
                    self._place(file, index, told)
        if not (account := file.request.account):
            return
        self._check_not_elsewhere(file, account)
        left = [index for index, placed in enumerate(file.accounts) if placed is None]
        free = [index for index in left if not self._other_owner(file, file.statements[index], account)]
        if len(file.numbers) == 1 and left and not free:
            self._check_number(file, file.statements[left[0]], account)
        # In a file of several accounts, it is for the one that the ledger doesn't know.
        free = [index for index in free if account in self._owners(file, file.statements[index])] or free
        if len({file.statements[index].account_number for index in free}) == 1:
            for index in free:
                self._place(file, index, account)

    def place_if_known(self, file: ImportFile, default: str | None) -> None:
        """Place each statement that has a known number, or that was imported before."""
        for index, statement in enumerate(file.statements):
            if file.accounts[index] or (default and statement.processor):
                continue
            candidates = self._candidates(file, statement)
            if default and statement.account_number and not self._other_owner(file, statement, default):
                candidates = [each for each in candidates if each == default]
            if default in candidates:
                file.accounts[index] = default
            elif len(candidates) == 1:
                file.accounts[index] = candidates[0]
                if default:
                    file.notes.append(f"It is known to belong to {candidates[0]}, and not to {default}.")

    def place_in_default(self, files: Sequence[ImportFile], account: str) -> None:
        """Give the remaining statements to an account, unless they seem to be of several accounts."""
        left = [
            (file, index, file.statements[index])
            for file in _unplaced(files)
            for index, placed in enumerate(file.accounts)
            if placed is None and not self._other_owner(file, file.statements[index], account)
        ]
        numbers = {each.number for each in self._numbers if each.account == account}
        numbers.update(statement.account_number for _, _, statement in left if statement.account_number)
        unnumbered = [statement for _, _, statement in left if not statement.account_number]
        for file, index, statement in left:
            number = statement.account_number
            if number and not all(same_number(number, other) for other in numbers):
                continue
            if number and any(_contradict(statement, other) for other in unnumbered):
                continue
            self._place(file, index, account)
        placed = [(file, name) for file in files for name in file.accounts]
        is_unused = all(name not in (None, account) for _, name in placed)
        if placed and is_unused and not any(file.error for file in files):
            file, name = placed[0]
            file.error = Refusal(
                f"None of these files is for {account}: {file.name} belongs to {name}.",
                Remedy("{}.", Omit("account")),
            )

    def unknown_account(self, file: ImportFile) -> UnknownAccount:
        """The refusal for a file that has a statement with no account."""
        left = [each for each, account in zip(file.statements, file.accounts, strict=True) if not account]
        if len(candidates := self._candidates(file, left[0])) > 1:
            cause = f"{file.name} could belong to {' or '.join(candidates)}."
            return UnknownAccount(cause, Remedy("To say which, {}.", Give("account")))
        numbers = list(dict.fromkeys(each.account_number for each in left if each.account_number))
        if not numbers:
            cause = f"{file.name} doesn't say which account it is for."
            return UnknownAccount(cause, Remedy("{}.", Give("account")))
        if len(file.numbers) > 1:
            cause = f"{file.name} holds {len(file.numbers)} accounts, and the ledger doesn't know"
            cause += f" {', '.join(numbers)}."
            give = Give("account", "NUMBER=ACCOUNT")
        else:
            cause = f"{file.name} is for account number {numbers[0]}, which the ledger doesn't know."
            give = Give("account")
        remedy = Remedy('{} once, or put recon-number: "{}" on the account\'s open.', give, numbers[0][-4:])
        return UnknownAccount(cause, remedy)

    def _place(self, file: ImportFile, index: int, account: str) -> None:
        file.accounts[index] = account
        statement = file.statements[index]
        if statement.account_number:
            self._numbers.add(Number(account, statement.account_number, statement.currency))

    def _check_not_elsewhere(self, file: ImportFile, account: str) -> None:
        """Refuse a statement that another account has, unless it is so short that both could have it."""
        if len(file.statements) != 1 or file.statements[0].processor:
            return
        if len({text for _, _, text in _rows(file.statements[0])}) < _FEWEST_TEXTS:
            return
        stored = {
            each.account for each in self._books.statements if each.record.text("digest") == file.digest
        }
        if stored and account not in stored:
            self._check_number(file, file.statements[0], account)
            raise Refusal(
                f"{file.name} is already in {min(stored)}, so its lines would count twice.",
                Remedy("To move it to {}, {} first.", account, Run("unimport")),
            )

    def _check_number(self, file: ImportFile, statement: Statement, account: str) -> None:
        if owner := self._other_owner(file, statement, account):
            verb = "is for" if statement.account_number else "is named after"
            raise Refusal(
                f"{file.name} {verb} account number {owner.number}, which belongs to {owner.account}.",
                Remedy("{}, or add the number to the recon-number of {}.", Omit("account"), account),
            )

    def _matching(self, file: ImportFile, statement: Statement) -> list[Number]:
        """The known numbers that are the statement's, or if it has none, that stand in the file's name."""
        wanted = [statement.account_number] if statement.account_number else _numbers_in_name(file.name)
        found = [each for each in self._numbers if any(same_number(each.number, one) for one in wanted)]
        return sorted(found, key=lambda each: (each.account, each.number))

    def _in_currency(self, number: Number, statement: Statement) -> bool:
        currency = number.currency or usual_currency(self._books, number.account)
        return None in (currency, statement.currency) or currency == statement.currency

    def _owners(self, file: ImportFile, statement: Statement) -> list[str]:
        """The accounts that have the statement's number, narrowed by its currency."""
        matching = self._matching(file, statement)
        fitting = [each for each in matching if self._in_currency(each, statement)]
        return list(dict.fromkeys(each.account for each in fitting or matching))

    def _other_owner(self, file: ImportFile, statement: Statement, account: str) -> Number | None:
        """The known number that puts a statement elsewhere than in this account.

        One number can serve an account for each currency, and a processor's file two accounts.
        """
        matching = self._matching(file, statement)
        if statement.processor or any(each.account == account for each in matching):
            return None
        return next((each for each in matching if self._in_currency(each, statement)), None)

    def _candidates(self, file: ImportFile, statement: Statement) -> list[str]:
        if statement.account_number:
            return self._owners(file, statement)
        before = {
            each.account
            for each in self._books.statements
            if each.record.text("digest") == file.digest and not each.record.text("number")
        }
        return sorted(before) or self._owners(file, statement)


def _numbers_in_name(name: str) -> list[str]:
    """The runs of digits that may be an account number, as in Chase4821_Activity.csv. Dates don't count."""
    return [run for run in re.findall(r"\d{4,}", name) if not re.fullmatch(r"(19|20)\d\d(\d\d){0,5}", run)]


def _rows(statement: Statement) -> list[_Row]:
    posted = (line for line in statement.lines if not line.pending)
    return _as_written(((line.date, line.amount, line.description) for line in posted), statement.signs)


def _as_written(rows: Iterable[_Row], signs: str | None) -> list[_Row]:
    """Rows in date order, with the signs that they have in their file."""
    sign = -1 if signs == "flipped" else 1
    return sorted((day, sign * amount, " ".join(text.split())) for day, amount, text in rows)


def _on_common_days(one: Sequence[_Row], other: Sequence[_Row]) -> tuple[list[_Row], list[_Row]]:
    if not (one and other):
        return [], []
    first, last = max(one[0][0], other[0][0]), min(one[-1][0], other[-1][0])
    return [row for row in one if first <= row[0] <= last], [row for row in other if first <= row[0] <= last]


def _contradict(one: Statement, other: Statement) -> bool:
    """Whether two statements cover the same days and have no amount in common on them."""
    ours, theirs = _on_common_days(_rows(one), _rows(other))
    days = [day for day, _, _ in (*ours, *theirs)]
    if not days or max(days) - min(days) < _SURE_OVERLAP:
        return False
    return {abs(row[1]) for row in ours}.isdisjoint(abs(row[1]) for row in theirs)


def _overlap(one: Sequence[_Row], other: Sequence[_Row]) -> bool:
    """Whether two exports list the same rows on the days that both cover."""
    ours, theirs = _on_common_days(one, other)
    shared = Counter(ours) & Counter(theirs)
    enough = shared.total() >= _SHARE_OF_ROWS * max(len(ours), len(theirs))
    return enough and len({text for _, _, text in shared}) >= _FEWEST_TEXTS


class _Export(NamedTuple):
    file: str
    account: str
    layout: str
    rows: list[_Row]


def _exports(books: Books, files: Iterable[ImportFile], layouts: set[str]) -> Iterator[_Export]:
    """The stored and the placed statements that have one of these layouts."""
    for stored in books.statements:
        if (layout := stored.record.text("layout")) in layouts:
            rows = ((line.date, line.amount, line.text) for line in stored.lines)
            yield _Export(stored.file, stored.account, layout, _as_written(rows, stored.record.text("signs")))
    for file in files:
        for statement, account in zip(file.statements, file.accounts, strict=True):
            if account and statement.layout in layouts:
                yield _Export(file.name, account, statement.layout, _rows(statement))


def _place_by_overlap(books: Books, files: Sequence[ImportFile]) -> None:
    """Place each file with no number that repeats the rows of one account's exports, link by link."""
    waiting = {
        file: _rows(file.statements[0])
        for file in _unplaced(files)
        if len(file.statements) == 1 and file.numbers == [""] and not file.statements[0].processor
    }
    newest = list(_exports(books, files, {layout for file in waiting for layout in file.layouts}))
    while newest:
        placed = []
        for file, rows in list(waiting.items()):
            found = [each for each in newest if each.layout in file.layouts and _overlap(rows, each.rows)]
            if found:
                del waiting[file]
            if len({each.account for each in found}) == 1:
                file.accounts = [found[0].account]
                file.notes.append(f"Its account is that of {found[0].file}, whose rows it repeats.")
                placed.append(_Export(file.name, found[0].account, found[0].layout, rows))
        newest = placed


class _End(NamedTuple):
    """Where an export leaves off."""

    file: str
    account: str
    layout: str
    day: datetime.date
    balance: Decimal | None

    def is_continued_by(self, statement: Statement, first: datetime.date) -> bool:
        """Whether a statement opens with this balance, or has it on this day.

        Zero and other round balances say too little: two accounts may both be swept or topped up to one.
        """
        if self.layout != statement.layout or not (self.balance and self.balance % _ROUND):
            return False
        follows = statement.opening == self.balance and self.day <= first <= self.day + _LONGEST_PAUSE
        return follows or (self.day, self.balance) in statement.day_balances


def _place_by_balance(books: Books, files: Sequence[ImportFile]) -> None:
    """Place each file with no number that continues the balance of one account's earlier export."""
    ends = [
        _End(each.file, each.account, each.record.text("layout"), each.last, each.closing)
        for each in books.statements
    ]
    single = [file for file in files if len(file.statements) == 1 and _rows(file.statements[0])]
    for file in sorted(single, key=lambda file: _rows(file.statements[0])[0]):
        [statement], rows = file.statements, _rows(file.statements[0])
        is_waiting = _unplaced([file]) and file.numbers == [""] and not statement.processor
        found = [each for each in ends if is_waiting and each.is_continued_by(statement, rows[0][0])]
        if len({each.account for each in found}) == 1:
            file.accounts = [found[0].account]
            file.notes.append(f"Its account is that of {found[0].file}, whose balance it continues.")
        if account := file.accounts[0]:
            ends.append(_End(file.name, account, statement.layout, rows[-1][0], statement.closing))


def similar_files(file: ImportFile, files: Iterable[ImportFile]) -> list[ImportFile]:
    """The other files that have this one's open question, and to which its answer may be offered too."""

    def question(each: ImportFile) -> object:
        if isinstance(each.error, Question):
            return each.error.flag, each.series
        if not isinstance(each.error, UnknownAccount):
            return each
        if any(each.unplaced_numbers):
            return each.unplaced_numbers
        # Downloads differ by dates and counters, which don't tell accounts apart, as other digits may.
        return each.layouts, re.findall(r"[^\W\d_]+", each.name.casefold()), _numbers_in_name(each.name)

    return [each for each in files if each is not file and question(each) == question(file)]


def likely_accounts(books: Books, file: ImportFile) -> list[str]:
    """Accounts to offer for a file, likeliest first: by words of its name, then by earlier layouts."""
    names = " ".join([file.path.stem, *(each.bank for each in file.statements)])
    words = set(re.findall(r"[^\W\d_]{3,}", names.casefold()))
    alike = {each.account for each in books.statements if each.record.text("layout") in file.layouts}
    scores = {
        account: (len(words.intersection(re.split(r"[:-]", account.casefold())[1:])), account in alike)
        for account in sorted(books.opens)
        if account.partition(":")[0] in books.roots[:2]
    }
    return sorted((each for each in scores if any(scores[each])), key=scores.__getitem__, reverse=True)
