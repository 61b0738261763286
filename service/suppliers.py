"""The outside suppliers that the settings name."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from typing import TYPE_CHECKING

from wayhold.service.settings import Settings, SettingsError

if TYPE_CHECKING:
    from wayhold.suppliers.supplier import Supplier


@asynccontextmanager
async def outside_suppliers(settings: Settings) -> AsyncIterator[dict[str, "Supplier"]]:
    """None of them is called."""
    from wayhold.suppliers.directory import load  # Commands that only read never need it.

    async with AsyncExitStack() as opened:
        suppliers = {}
        for name, given in settings.suppliers.items():
            try:
                supplier = load(given.adapter, given.options)
            except ValueError as error:
                where = f"WAYHOLD_SUPPLIERS and WAYHOLD_SUPPLIER_{name.upper()}_*"
                raise SettingsError(f"can't set up {name} from {where}: {error}") from None
            suppliers[name] = await opened.enter_async_context(aclosing(supplier))
        yield suppliers


async def check_suppliers(settings: Settings) -> None:
    """Raises `SettingsError` where a worker would."""
    async with outside_suppliers(settings):
        pass
