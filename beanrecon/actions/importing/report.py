"""The result of an import as plain data."""

from beanrecon.actions.importing.plan import Plan
from beanrecon.actions.importing.store import Outcome
from beanrecon.reports.reconciliation import Json, completeness, row_json


def import_json(plan: Plan) -> Json:
    """What was added, and what is missing."""
    return {
        **completeness(plan.problems),
        "added": plan.added,
        "already_known": plan.already_known,
        "held": [row_json(None, line, line.currency) for line in plan.held],
        "doubtful": plan.doubtful,
        "unconfirmed": [],  # a documented key of 0.1.0; every gap is now in `incomplete`
        "statements": [_outcome_json(plan, outcome) for outcome in plan.outcomes],
    }


def _outcome_json(plan: Plan, outcome: Outcome) -> Json:
    source, stored = outcome.source, outcome.statement
    return {
        "id": stored and stored.record.id,
        "file": source.file,
        "account": source.account,
        "currency": source.currency,
        "report": source.report,
        **{key: stored and getattr(stored, key) for key in ("first", "last", "opening", "closing")},
        "added": outcome.added,
        "already_known": outcome.already_known,
        "held": outcome.held,
        "pending": len(source.statement.lines) - len(source.posted),
        "notes": plan.notes[source],
        "cautions": plan.cautions[source],
    }
