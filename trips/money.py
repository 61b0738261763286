"""Money: integer minor units with a currency."""

from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from functools import cache
from typing import Any, Self

from babel.core import get_global
from babel.numbers import format_currency, get_currency_precision
from pydantic import Field, SerializationInfo, model_serializer, model_validator

from wayhold.trips.value import Value

MAX_MINOR = 10**14
AS_MINOR = "as minor units"
"""A serialization context that writes `{"minor": 1250, "currency": "USD"}`, as the ledger does."""


class MixedCurrencies(ValueError):
    """Two amounts met that are not in the same currency."""


@cache
def decimals(currency: str) -> int:
    """How many decimal places the currency's minor unit has."""
    if currency not in get_global("all_currencies"):
        raise ValueError(f"{currency!r} is not an ISO 4217 currency code, such as USD or EUR")
    return get_currency_precision(currency)


class Money(Value):
    """In JSON: `{"amount": "12.50", "currency": "USD"}`."""

    minor: int = Field(ge=0, lt=2**63)
    currency: str

    @classmethod
    def of(cls, amount: Decimal | int | str, currency: str) -> Self:
        return cls.model_validate({"amount": amount, "currency": currency})

    @classmethod
    def sum(cls, amounts: Iterable["Money"], currency: str) -> "Money":
        return sum(amounts, Money(minor=0, currency=currency))

    @model_validator(mode="before")
    @classmethod
    def _from_amount(cls, given: Any) -> Any:
        if isinstance(given, cls):
            return given
        if isinstance(given, dict) and "minor" in given:
            decimals(str(given.get("currency")))
            return given
        if not isinstance(given, dict) or given.keys() != {"amount", "currency"}:
            raise ValueError('write money as {"amount": "1200.00", "currency": "USD"}')
        currency = str(given["currency"]).upper()
        places = decimals(currency)
        try:
            amount = Decimal(str(given["amount"]))
            in_range = 0 <= amount <= MAX_MINOR // 10**places
        except InvalidOperation:
            raise ValueError(f"{given['amount']!r} is not an amount such as 1200.00") from None
        if not in_range:
            raise ValueError(f"an amount must be between 0 and {MAX_MINOR // 10**places:,}")
        if amount != round(amount, places):
            raise ValueError(f"{amount} has more than the {places} decimal places of {currency}")
        return {"minor": int(amount.scaleb(places)), "currency": currency}

    @model_serializer
    def _to_amount(self, info: SerializationInfo) -> dict[str, str | int]:
        if info.context == AS_MINOR:
            return {"minor": self.minor, "currency": self.currency}
        return {"amount": f"{self.amount:f}", "currency": self.currency}

    @property
    def amount(self) -> Decimal:
        return Decimal(self.minor).scaleb(-decimals(self.currency))

    def _minor_of(self, other: "Money") -> int:
        if other.currency != self.currency:
            raise MixedCurrencies(f"can't combine {self.currency} with {other.currency}")
        return other.minor

    def __add__(self, other: "Money") -> "Money":
        return Money(minor=self.minor + self._minor_of(other), currency=self.currency)

    def __sub__(self, other: "Money") -> "Money":
        return Money(minor=self.minor - self._minor_of(other), currency=self.currency)

    def __mul__(self, times: int) -> "Money":
        return Money(minor=self.minor * times, currency=self.currency)

    def __lt__(self, other: "Money") -> bool:
        return self.minor < self._minor_of(other)

    def __le__(self, other: "Money") -> bool:
        return self.minor <= self._minor_of(other)

    def __str__(self) -> str:
        """`$1,934` or `$1,934.50`."""
        whole = self.amount == int(self.amount)
        return format_currency(
            self.amount,
            self.currency,
            "¤#,##0" if whole else None,
            locale="en_US",
            currency_digits=not whole,
        )
