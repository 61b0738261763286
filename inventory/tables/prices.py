"""Prices, and the currency that each is in."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property

from wayhold.inventory.errors import quoted
from wayhold.inventory.tables.amounts import currencies_of, split_sign
from wayhold.inventory.tables.table import Row, Table
from wayhold.trips.money import Money
from wayhold.trips.places import fold


def _currencies(sign: str) -> tuple[str, ...]:
    if not (codes := currencies_of(sign)):
        raise ValueError(f"{quoted(sign)} is not a currency code such as USD or EUR")
    return codes


def _usual(codes: Sequence[str]) -> str | None:
    """A bare dollar sign is the US dollar. Other shared signs have no usual meaning."""
    return codes[0] if len(codes) == 1 or "USD" in codes else None


class Prices:
    def __init__(self, tables: Sequence[Table]) -> None:
        self._tables = tables
        self._of_city: dict[str, tuple[str, ...]] = {}

    def describe(self, city: Row) -> None:
        if codes := city.read("currency", _currencies):
            self._of_city[fold(city.need("city", str))] = codes

    def currency_of(self, city: str) -> str | None:
        return _usual(self._of_city.get(fold(city), ()))

    def price(self, row: Row, city: str) -> Money:
        def parse(text: str) -> tuple[Decimal, tuple[str, ...]]:
            amount, sign = (Decimal(0), None) if fold(text) == "free" else row.amount("price", text)
            return amount, _currencies(sign) if sign else ()

        amount, beside = row.need("price", parse)
        stated = [
            beside,
            row.read("currency", _currencies),
            currencies_of(row.table.currency or ""),
        ]
        if said := [codes for codes in stated if codes]:
            codes = [code for code in said[0] if all(code in others for others in said)]
            if not codes:
                named = " and ".join(dict.fromkeys(codes[0] for codes in said))
                raise ValueError(f"price: is given in both {named}")
            local = [code for code in codes if code in self._of_city.get(fold(city), ())]
            currency = _usual(local) or _usual(codes)
        else:
            currency = self.currency_of(city) or self._only_currency
        if not currency:
            raise ValueError("price: its currency is not clear. Add a currency column, such as USD")
        return Money.of(amount, currency)

    @cached_property
    def _only_currency(self) -> str | None:
        named = {currencies_of(sign) for sign in set(self._signs())} - {()}
        shared = [code for code in max(named, default=()) if all(code in c for c in named)]
        return _usual(shared)

    def _signs(self) -> Iterator[str]:
        for table in self._tables:
            yield table.currency or ""
            yield from table.cells("currency")
            for text in table.cells("price"):
                with suppress(ValueError):
                    yield split_sign(text)[1] or ""
