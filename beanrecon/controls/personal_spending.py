"""The control for likely personal spending on a company card."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from beanrecon.controls.findings import Finding, NotChecked, Results, excerpt, new_finding
from beanrecon.controls.inputs import Control, Inputs, letters_only, with_any_word
from beanrecon.controls.records import CARD
from beanrecon.core.money import money
from beanrecon.core.parties import folded_words
from beanrecon.core.text import word_set
from beanrecon.store.statements import BankLine
from beanrecon.store.transactions import BookedPosting, BookedTransaction, transaction_value

NAME = "personal_spending"
_REFUND_DAYS = 90
_POSTING_DAYS = 7  # how long a charge takes to reach the statement

# Kind of spending -> the words that name it. A plus joins the words of a phrase. Groceries, meals, drink,
# electronics and general stores are absent on purpose: companies buy those every day.
_KINDS = {
    "beauty and wellness": (
        "spa massage manicure pedicure nail+bar nail+studio hair+studio haircut hairdresser hairdressers"
        " barber+shop barbers barbershop beauty+bar beauty+supply cosmetics skincare perfume perfumery"
        " tanning tattoo botox medspa sephora ulta lashes lash+studio brow+bar waxing wax+center hair+care"
        " coiffeur friseur peluqueria parfumerie fragrance fragrances hair+design blowout drybar supercuts"
        " great+clips sport+clips bath+body aveda salon"
    ),
    "jewellery and luxury goods": (
        "jewelry jewellery jeweler jewelers jeweller jewellers juwelier bijouterie joyeria handbag handbags"
        " luxury+watches rolex cartier tiffany+co gucci prada chanel louis+vuitton goldsmith goldsmiths"
        " watch+boutique engagement+ring necklace earrings zales swarovski burberry dior versace balenciaga"
        " fendi bulgari bvlgari breitling tag+heuer michael+kors coach+outlet kate+spade sunglass+hut"
        " jewelrs diamond+ring blue+nile"
    ),
    "clothing": (
        "lingerie bridal swimwear menswear womenswear fashion+boutique clothing+boutique designer+shoes"
        " victorias+secret lululemon nordstrom neiman+marcus saks+fifth fashions sneakers shoe+store"
        " shoe+boutique tuxedo zara uniqlo primark shein asos abercrombie anthropologie urban+outfitters"
        " old+navy banana+republic foot+locker footlocker zappos bloomingdales macys ralph+lauren madewell"
        " athleta nike adidas hollister+co"
    ),
    "gambling": (
        "casino casinos sportsbook betting bookmaker lottery lotto poker bingo draftkings fanduel betmgm"
        " ladbrokes betfair pokerstars gambling wager wagering racetrack racecourse powerball spielbank"
        " bovada betway unibet bwin prizepicks paddy+power william+hill caesars"
    ),
    "home entertainment": (
        "video+streaming tv+streaming movie+streaming music+streaming netflix hulu disney+plus disneyplus"
        " hbo paramount+plus crunchyroll video+game video+games playstation xbox nintendo steamgames"
        " steampowered steam+games roblox onlyfans gamestop epic+games riot+games blizzard+entertainment"
        " fortnite minecraft twitch spotify peacock+tv sling+tv youtube+tv apple+tv prime+video cinema"
        " cinemas cinemark cineplex cineworld amc+theatres amc+theaters movie+tickets fandango"
        " steam+purchase audible"
    ),
    "dating": (
        "dating tinder bumble eharmony okcupid match+com hinge+app hinge+co grindr zoosk matchmaking"
        " matchmaker"
    ),
    "holidays and leisure": (
        "vacation vacations honeymoon cruise cruises theme+park amusement+park water+park waterpark"
        " disneyland legoland six+flags lift+ticket lift+tickets family+holiday family+trip golf"
        " country+club concert+tickets ticketmaster stubhub universal+studios universal+orlando seaworld"
        " busch+gardens cedar+point royal+caribbean club+med beach+resort sandals+resorts vail+resorts"
        " epic+pass ikon+pass snowboard scuba skydiving yacht+club yacht+charter zoo season+tickets seatgeek"
        " vivid+seats live+nation nightclub gentlemens+club disney ski skiing topgolf pga country+clb"
    ),
    "fitness": (
        "gym fitness yoga pilates crossfit peloton personal+trainer gyms health+club athletic+club"
        " tennis+club barre soulcycle orangetheory classpass equinox"
    ),
    "children": (
        "toys toy+store toy+shop daycare day+care childcare babysitter babysitting preschool school+fees"
        " school+tuition summer+camp baby+store baby+clothes kids toy+company lego+store build+bear"
        " montessori kindergarten kindercare nanny maternity diapers nappies buybuy+baby little+league"
        " piano+lessons swim+lessons swim+school private+school prep+school chuck+e"
    ),
    "pets": (
        "animal+hospital dog+food cat+food kennels petco petsmart pet pets vet vets kennel animal+clinic"
        " doggy doggie dog+walking dog+walker groomer groomers chewy banfield barkbox grooming veterin"
    ),
    "private health care": (
        "dentist dental+clinic cosmetic+surgery dentistry dental+care family+dental plastic+surgery"
        " dermatology dermatologist lasik invisalign fertility optometrist optometry lenscrafters orthodon"
        " chiropr"
    ),
    "tobacco and cannabis": (
        "vape tobacconist cigar cigars smoke+shop cannabis vapes tobacco hookah dispensary"
    ),
    "private use": (
        "personal+use personal+purchase personal+expense personal+expenses personal+items personal+shopping"
        " personal+trip private+use family+dinner anniversary+gift my+wife my+husband"
    ),
    "weddings and the home": ("wedding weddings mattress candidates+tub hellofresh blue+apron"),
}
_SHORTEST_JOINED = 7
_TERMS = {tuple(term.split("+")): kind for kind, terms in _KINDS.items() for term in terms.split()}
_KEY_WORDS = frozenset(max(term, key=len).encode() for term in _TERMS)
# Card statements run words together and cut them short, so a long term also counts as either end of a word.
_JOINED_TERMS = {"".join(term).encode(): term for term in _TERMS if len("".join(term)) >= _SHORTEST_JOINED}
# A term means something else beside these: a hotel's spa, an Italian company, a car, a supermarket.
_OTHER_MEANINGS = {
    term: word_set(others)
    for terms, others in {
        "spa": "hotel inn lodge suites resort marriott hilton hyatt italia italy it ita milano roma car auto",
        "casino": "hotel inn lodging supermarche geant petit supermarket groceries",
        "golf": "vw volkswagen hotel cart",
        "mattress": "guest hotel",
        "vacation vacations": "pay payout accrual cover tracker",
        "cruise": "control automation",
        "kids": "menu meals cups foundation",
        "poker": "planning",
        "pet": "bottle bottles film plastic plastics packaging resin scan fee",
        "vet vets": "candidate candidates hire hiring",
        "salon": "du des stand booth exhibitor trade",
        "grooming": "backlog",
        "equinox": "payments software systems chevrolet chevy",
        "audible": "alarm alarms",
        "cinema": "display camera lens maxon",
        "tobacco": "dock",
        "chewy": "granola bars snacks",
        "zoo": "media digital",
        "goldsmith goldsmiths": "llp law legal university college",
        "dating": "carbon stamp",
    }.items()
    for term in terms.split()
}
_STREETS = word_set("road rd street avenue ave lane ln drive boulevard blvd way parkway pkwy plaza square")
# The entry itself gives a business reason, or the merchant is a trade that only shares a word with a kind.
_BUSINESS = word_set(
    "client clients customer customers prospect prospects staff team employee employees offsite conference"
    " convention tradeshow expo summit seminar sponsorship sponsor donation charity giveaway raffle prize"
    " prizes resale samples props photoshoot uniform uniforms ads advertising wholesale testing research"
    " lobby cafe coffee restaurant grill pizza bistro diner deli parking taxi"
)
# A company that keeps an account for such things buys them on purpose.
_BUSINESS_ACCOUNTS = word_set("gift wellness wellbeing benefit perk welfare donation sponsor uniform")


class Suspicion(NamedTuple):
    """Why a text suggests personal spending."""

    kind: str
    term: str


class Charge(NamedTuple):
    """A charge as the card's account has it: negative."""

    account: str
    amount: Decimal
    currency: str


def check(inputs: Inputs) -> Results:
    """Read each charge on a company card, in the books and on the statement."""
    cards = inputs.records.cards
    if not cards:
        reason = f"No account is marked as a company card. Add {CARD}: TRUE to its open."
        yield NotChecked(NAME, reason, applies=inputs.is_business)
        return
    entries = inputs.posting_to(cards)
    lines = [line for line in inputs.lines if line.account in cards and line.amount < 0 and not line.report]
    texts = {entry.payee for entry in entries} | {entry.narration for entry in entries}
    suspicions = _suspicions(list(filter(None, texts | {line.text for line in lines})))
    if not suspicions:
        return
    for entry, line, charge in _charges(entries, lines, cards, suspicions):
        wording = [entry.payee or "", entry.narration or ""] if entry else []
        if line:
            wording.append(line.text)
        text = next((each for each in wording if each in suspicions), None)
        if not text or _has_other_meaning(wording, suspicions[text]):
            continue
        kind, term = suspicions[text]
        if entry and not _is_justified(entry, term, inputs) and not _is_taken_back(entry, inputs):
            finding = _finding(entry, charge, text, kind)
            yield finding._replace(former_id=_finding(line, charge, text, kind).id) if line else finding
        elif line and not entry:
            yield _finding(line, charge, text, kind)


CONTROL = Control(NAME, "Personal spending", check)


def _charges(
    entries: list[BookedTransaction], lines: list[BankLine], cards: set[str], suspicions: dict[str, Suspicion]
) -> Iterator[tuple[BookedTransaction | None, BankLine | None, Charge]]:
    """Each charge whose text suggests personal spending, once: its transaction, its line, or both."""
    suspect_amounts = {line.amount for line in lines if line.text in suspicions}
    booked: dict[Charge, list[BookedTransaction]] = defaultdict(list)
    for entry in entries:
        for posting in entry.postings:
            number, currency = posting.units
            if (
                posting.account in cards
                and number < 0
                and (number in suspect_amounts or _is_suspect(entry, suspicions))
            ):
                booked[Charge(posting.account, number, currency)].append(entry)
    on_statement: dict[Charge, list[BankLine]] = defaultdict(list)
    amounts = suspect_amounts | {charge.amount for charge in booked}
    for line in lines:
        if line.amount in amounts:
            on_statement[Charge(line.account, line.amount, line.currency)].append(line)
    for charge in booked.keys() | on_statement.keys():
        free = sorted(
            booked[charge], key=lambda entry: (entry.date, entry.payee or "", entry.narration or "")
        )
        for line in sorted(on_statement[charge], key=lambda line: (line.date, line.text)):
            near = [entry for entry in free if abs((line.date - entry.date).days) <= _POSTING_DAYS]
            paired = min(near, key=lambda each: _distance(each, line, suspicions), default=None)
            free = [each for each in free if each is not paired]
            yield paired, line, charge
        yield from ((entry, None, charge) for entry in free)


def _is_suspect(entry: BookedTransaction, suspicions: dict[str, Suspicion]) -> bool:
    return entry.payee in suspicions or entry.narration in suspicions


def _distance(entry: BookedTransaction, line: BankLine, suspicions: dict[str, Suspicion]) -> tuple[bool, int]:
    return _is_suspect(entry, suspicions) != (line.text in suspicions), abs((line.date - entry.date).days)


def _is_justified(entry: BookedTransaction, term: str, inputs: Inputs) -> bool:
    """Whether the purchase has a stated purpose, a vendor on record, or an account that explains it."""
    if transaction_value("business-purpose", entry) or (
        entry.payee and inputs.records.vendors.find(entry.payee)
    ):
        return True
    debited = [posting.account for posting in entry.postings if posting.units.number > 0]
    return not any(
        inputs.roles[account].name in ("expense", "other-expense", "suspense")
        and not _is_kept_for(account, term)
        for account in debited
    )


def _is_taken_back(entry: BookedTransaction, inputs: Inputs) -> bool:
    """Whether a refund, or a recharge to the holder, later takes the same amount out of the expense."""
    return all(_is_reversed(entry, spent, inputs) for spent in entry.postings if spent.units.number > 0)


def _is_reversed(entry: BookedTransaction, spent: BookedPosting, inputs: Inputs) -> bool:
    # Equal charges since then count against the refunds, so that one refund settles one charge.
    amount, currency = spent.units
    since = [
        posting.units.number
        for later in inputs.by_account[spent.account]
        if 0 <= (later.date - entry.date).days <= _REFUND_DAYS
        for posting in later.postings
        if posting.account == spent.account and posting.units.currency == currency
    ]
    return since.count(-amount) >= since.count(amount)


def _finding(source: BookedTransaction | BankLine, charge: Charge, text: str, kind: str) -> Finding:
    amount, currency = -charge.amount, charge.currency
    reason = (
        f"{money(amount, currency)} was charged to the company card {charge.account} on {source.date}."
        f' "{excerpt(text)}" suggests {kind}, and no business purpose is recorded.'
    )
    return new_finding(NAME, [source.date, amount, currency, kind], source.date, reason, [source])


def _suspicions(texts: list[str]) -> dict[str, Suspicion]:
    """The texts that name a personal kind of spending, each with the kind and the term."""
    every = letters_only(texts)
    distinct = set(every)
    joined = {word: term for word in set(b" ".join(distinct).split()) if (term := _term_in(word))}
    candidates = with_any_word(distinct, _KEY_WORDS.union(joined))
    found = {}
    for text in [text for text, letters in zip(texts, every, strict=True) if letters in candidates]:
        parts = letters_only([text.replace("+", " plus ")])[0].decode().split()
        inside = [joined[word] for word in map(str.encode, parts) if word in joined]
        for term in [*pairwise(parts), *[(part,) for part in parts], *inside]:
            # "Rossi SpA" is a company.
            if term in _TERMS and not (term == ("spa",) and "SpA" in text):
                found[text] = Suspicion(_TERMS[term], " ".join(term))
                break
    return found


def _term_in(word: bytes) -> tuple[str, ...] | None:
    for size in range(_SHORTEST_JOINED, min(len(word), 20) + 1):
        if term := _JOINED_TERMS.get(word[:size]) or _JOINED_TERMS.get(word[-size:]):
            return term
    return None


def _has_other_meaning(texts: list[str], suspicion: Suspicion) -> bool:
    """Whether other words about the charge give the term another sense, or a business reason."""
    kind, term = suspicion
    parts = {word for text in texts for word in folded_words(text)}
    if any(
        word == term and after in _STREETS for text in texts for word, after in pairwise(folded_words(text))
    ):
        return True  # a street's name
    return bool(
        parts & _OTHER_MEANINGS.get(term, frozenset()) or (parts & _BUSINESS and kind != "private use")
    )


def _is_kept_for(account: str, term: str) -> bool:
    """Whether the account's name shows that the company buys such things on purpose."""
    own = [term.replace(" ", "")] if len(term) > 3 else []
    return any(part in account.lower() for part in (*_BUSINESS_ACCOUNTS, *own))
