"""The Python client, the worker, settings and the local stack. These names are the public API."""

from wayhold.inventory.errors import BadInventory
from wayhold.inventory.report import ImportReport, Progress
from wayhold.ledger.events import Event
from wayhold.ledger.narration import narrate
from wayhold.ledger.schema import SchemaMismatch
from wayhold.ledger.transactions import UnknownTrip
from wayhold.service.client import KeyConflict, Wayhold
from wayhold.service.servers import Unavailable, migrate
from wayhold.service.settings import Settings, SettingsError
from wayhold.trips.money import Money
from wayhold.trips.reading import Unclear, Understood
from wayhold.trips.request import Objective, Request
from wayhold.trips.trip import Status, Summary, Trip

__all__ = [
    "BadInventory",
    "Event",
    "ImportReport",
    "KeyConflict",
    "Money",
    "Objective",
    "Progress",
    "Request",
    "SchemaMismatch",
    "Settings",
    "SettingsError",
    "Status",
    "Summary",
    "Trip",
    "Unavailable",
    "Unclear",
    "Understood",
    "UnknownTrip",
    "Wayhold",
    "migrate",
    "narrate",
]
