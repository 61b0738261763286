"""The Python client, the worker, settings and the local stack. These names are the public API."""

from wayhold.inventory.errors import BadInventory
from wayhold.inventory.report import ImportReport, Progress
from wayhold.ledger.audit.report import AuditReport, Flaw, Unreadable
from wayhold.ledger.audit.seals import Seal, TripHead
from wayhold.ledger.controls import SpendingControls
from wayhold.ledger.events import Event
from wayhold.ledger.narration import narrate
from wayhold.ledger.records.answers import (
    BadQuery,
    BrokenChain,
    Comparison,
    Entry,
    FeedEntry,
    HistoryFilter,
    Movement,
    Passage,
    Past,
    Provenance,
    Rebuilt,
    Repair,
)
from wayhold.ledger.schema import SchemaMismatch
from wayhold.ledger.transactions import UnknownTrip
from wayhold.service.approvals import Incomplete, QuoteChanged, Refused
from wayhold.service.auditing import verify_export
from wayhold.service.client import Wayhold
from wayhold.service.disrupting import BadReport, Reported
from wayhold.service.keys import KeyConflict
from wayhold.service.servers import Unavailable, migrate
from wayhold.service.settings import Settings, SettingsError, SupplierSettings
from wayhold.trips.attention import BadRuling, Case, Finding, Ruling
from wayhold.trips.difference import Difference, Revised
from wayhold.trips.disruptions import Disruption
from wayhold.trips.money import Money
from wayhold.trips.quotes import CancelQuote, Quote
from wayhold.trips.reading import Unclear, Understood
from wayhold.trips.request import Objective, Request
from wayhold.trips.travellers import Party, Traveller
from wayhold.trips.trip import Status, Summary, Trip

__all__ = [
    "AuditReport",
    "BadInventory",
    "BadQuery",
    "BadReport",
    "BadRuling",
    "BrokenChain",
    "CancelQuote",
    "Case",
    "Comparison",
    "Difference",
    "Disruption",
    "Entry",
    "Event",
    "FeedEntry",
    "Finding",
    "Flaw",
    "HistoryFilter",
    "ImportReport",
    "Incomplete",
    "KeyConflict",
    "Money",
    "Movement",
    "Objective",
    "Party",
    "Passage",
    "Past",
    "Progress",
    "Provenance",
    "Quote",
    "QuoteChanged",
    "Rebuilt",
    "Refused",
    "Repair",
    "Reported",
    "Request",
    "Revised",
    "Ruling",
    "SchemaMismatch",
    "Seal",
    "Settings",
    "SettingsError",
    "SpendingControls",
    "Status",
    "Summary",
    "SupplierSettings",
    "Traveller",
    "Trip",
    "TripHead",
    "Unavailable",
    "Unclear",
    "Understood",
    "UnknownTrip",
    "Unreadable",
    "Wayhold",
    "migrate",
    "narrate",
    "verify_export",
]
