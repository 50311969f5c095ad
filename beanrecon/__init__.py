"""The month-end close for books kept in beancount. This package is also the plugin: `plugin "beanrecon"`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from beancount.core import data

    from beanrecon.store.loading import Options

__plugins__ = ("_plugin",)


def _plugin(
    entries: "data.Directives", options: "Options", config: str | None = None
) -> "tuple[data.Directives, list[data.BeancountError]]":
    from beanrecon_importers.garbage import paused_gc

    with paused_gc():
        from beanrecon.plugin import run  # not above, so that commands that load no ledger start quickly

        return run(entries, options, config)
