"""The extension as Fava sees it: one page, and the endpoints behind it."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from fava.core import FavaLedger
from fava.ext import FavaExtensionBase, extension_endpoint
from flask import Response, has_request_context, jsonify, request, send_file
from markupsafe import Markup

from beanrecon.actions.booking.accepting import Doubtful
from beanrecon.actions.change import Change
from beanrecon.actions.deciding.undoing import FINAL
from beanrecon.actions.writer import Stale
from beanrecon.core.errors import Refusal
from beanrecon.core.text import count
from beanrecon_importers.model import StatementError
from fava_beanrecon import guards, rules, uploads
from fava_beanrecon.actions import ANSWERING_ACTIONS, action_named, drafted_rule
from fava_beanrecon.downloads import packet_file
from fava_beanrecon.editor import editor_status
from fava_beanrecon.navigation import Navigation
from fava_beanrecon.page import Page
from fava_beanrecon.reloading import Snapshots
from fava_beanrecon.rendering import render
from fava_beanrecon.snapshot import Snapshot
from fava_beanrecon.views import render_view
from fava_beanrecon.wording import message

_Method = TypeVar("_Method")
_SCRIPTS = Path(__file__).parent / "scripts"  # the modules of Recon.js
# These show books that were updated in place. The others wait for a load.
_ANSWERING_VIEWS = ("reconcile", "book")
_STATUS: dict[type, int] = {guards.Forbidden: 403, Stale: 409, uploads.TooLarge: 413}


def _endpoint(name: str, method: str) -> Callable[[_Method], _Method]:
    """Fava's decorator, with a type that a checker can follow."""
    return cast("Callable[[_Method], _Method]", extension_endpoint(name, [method]))


class Recon(FavaExtensionBase):
    """Import, reconcile and close."""

    report_title = "Reconciliation"
    has_js_module = True

    def __init__(self, ledger: FavaLedger, config: str | None = None) -> None:
        super().__init__(ledger, config)
        self.snapshots = Snapshots(ledger, self._is_own_request)
        self._navigation = Navigation()
        for script in _SCRIPTS.glob("*.js"):
            self.endpoints[script.name, "GET"] = partial(_send_script, script)

    def after_load_file(self) -> None:
        """Note what was loaded. The work waits for a view, so that Fava's own pages never depend on it."""
        self.snapshots.after_load()

    def page(self) -> Markup:
        """The view that the address names. Loading the page again in the browser always loads the ledger."""
        is_list = request.args.get("view") in _ANSWERING_VIEWS and "partial" in request.args
        with self.snapshots.using(answering=is_list) as snapshot:
            return render_view(self._page(snapshot))

    @_endpoint("act", "POST")
    def act(self) -> Response:
        """Carry out the action of a form, unless its page has gone stale."""
        return self._guarded(self._act)

    @_endpoint("check", "POST")
    def check(self) -> Response:
        """Load the ledger with the answers that were saved, and take out any booking that it rejects."""
        return self._guarded(self._check)

    @_endpoint("preview", "POST")
    def preview(self) -> Response:
        """Show what importing the uploaded files would do."""
        return self._guarded(self._preview)

    @_endpoint("rule-preview", "POST")
    def rule_preview(self) -> Response:
        """Show what the rule of a form would catch."""
        return self._guarded(self._rule_preview)

    @_endpoint("entry", "POST")
    def entry(self) -> Response:
        """Show what the legs in an entry editor come to."""
        return self._guarded(self._entry)

    @_endpoint("packet", "GET")
    def packet(self) -> Response:
        """A period's packet as a page, a workbook or CSV."""
        with self.snapshots.using(answering=False) as snapshot:
            return packet_file(self._page(snapshot))

    def _preview(self) -> dict[str, object]:
        with self.snapshots.using(answering=False) as snapshot:
            page = self._page(snapshot)
            return {"html": render("preview.html", page=page, **uploads.preview(page.books))}

    def _entry(self) -> dict[str, object]:
        with self.snapshots.using(answering=True) as snapshot:
            return editor_status(snapshot.books, request.form)

    def _rule_preview(self) -> dict[str, object]:
        with self.snapshots.using(answering=True) as snapshot:
            page = self._page(snapshot)
            return rules.rule_preview(page, drafted_rule(page.books, request.form), request.form)

    def _act(self) -> dict[str, object]:
        name, version = request.form.get("action", ""), request.form.get("version", "")
        action, answering = action_named(name), name in ANSWERING_ACTIONS
        with self.snapshots.writing(_user(), version, answering=answering) as writer:
            done = action(writer.books, request.form)
            writer.commit(done.change)
            if done.write:
                done.write(writer)
        with self.snapshots.using(answering=answering) as snapshot:
            return {
                "message": message(done.message),
                "undo": _undoable(done.change),
                "version": snapshot.books.version,
                "checkAfter": snapshot.check_after,
            }

    def _check(self) -> dict[str, object]:
        """The address holds that of the list in view, which is worked out before the new books take over."""
        rejected = self.snapshots.check(_user(), lambda snapshot: render_view(self._page(snapshot)))
        if rejected is None:
            return {"overtaken": True}
        more = f" So did {count(len(rejected) - 1, 'other')}." if rejected[1:] else ""
        return {
            "message": message(f"{rejected[0].why.rstrip('.')}.{more}") if rejected else "",
            "undone": [name for record in rejected for name in record.replaces],
        }

    def _guarded(self, work: Callable[[], dict[str, object]]) -> Response:
        try:
            guards.check_write(self.config)
            uploads.check_size()
            return jsonify(work())
        except (Refusal, StatementError, OSError) as refusal:
            response = jsonify({"message": message(refusal), "doubtful": isinstance(refusal, Doubtful)})
            response.status_code = _STATUS.get(type(refusal), 422)
            return response

    def _page(self, snapshot: Snapshot) -> Page:
        return Page(self.ledger, snapshot, self.name, self._navigation.empty_views(snapshot.books))

    def _is_own_request(self) -> bool:
        """Whether the request is for this extension, or one that Fava's frame makes around any page."""
        if not has_request_context():
            return False
        is_ours = (request.view_args or {}).get("extension_name") == self.name
        return is_ours or request.endpoint in ("json_api.get_changed", "extension_js_module")


def _user() -> str | None:
    return os.environ.get("BEANRECON_USER")


def _send_script(path: Path, _extension: FavaExtensionBase) -> Response:
    return send_file(path, "text/javascript")


def _undoable(change: Change) -> list[str]:
    """The records whose undoing takes a change back."""
    return [record.id for record in change.records if record.kind not in FINAL]
