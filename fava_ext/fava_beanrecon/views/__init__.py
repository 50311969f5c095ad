"""The views. Each is a function from the request to what its template shows."""

from collections.abc import Callable

from markupsafe import Markup

from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon_importers.garbage import paused_gc
from fava_beanrecon.page import Page
from fava_beanrecon.rendering import render
from fava_beanrecon.views import booking, close, figures, lists, overview, reconcile

VIEWS: dict[str, tuple[str, Callable[[Page], dict[str, object]]]] = {
    "overview": ("Overview", overview.overview),
    "import": ("Import", lists.statements),
    "book": ("Book", booking.booking),
    "reconcile": ("Reconcile", reconcile.reconcile),
    "controls": ("Controls", lists.controls),
    "close": ("Close", close.close),
    "ratios": ("Ratios", figures.ratios),
    "spending": ("Spending", figures.spending),
    "assets": ("Assets", figures.assets),
    "log": ("Audit log", lists.log),
}


def render_view(page: Page) -> Markup:
    """The view that the address names, or why it can't be shown."""
    view = page.args.get("view", "overview")
    tabs = {name: title for name, (title, _) in VIEWS.items() if name == view or name not in page.empty_views}
    frame = {"page": page, "view": view, "tabs": tabs}
    # A collection walks the whole of a large ledger, which takes longer than any view.
    with paused_gc():
        try:
            if view not in VIEWS:
                raise Refusal(f"There is no view called {view!r}. Choose one above.")
            if _has_nothing_for(view, page.books):
                return render("start.html", **frame)
            return render(f"{view}.html", **frame, **VIEWS[view][1](page))
        except Refusal as refusal:
            return render("refused.html", **frame, refusal=refusal)


def _has_nothing_for(view: str, books: Books) -> bool:
    """Whether the page on how to start stands in for a view. Books with no statement can still be closed."""
    if books.statements or books.pools:
        return False
    return view in ("overview", "book", "reconcile") or (view == "close" and not books.contents.transactions)
