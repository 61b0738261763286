"""What an operator can set."""

from typing import Literal

from pydantic import Field, SecretStr

from wayhold.suppliers.reading import AdapterOptions


class Options(AdapterOptions):
    key: SecretStr = Field(min_length=1)
    search_url: str = "https://api.liteapi.travel/v3.0"
    booking_url: str = "https://book.liteapi.travel/v3.0"
    payment: Literal["ACC_CREDIT_CARD", "WALLET", "CREDIT"] = "ACC_CREDIT_CARD"
    nationality: str = Field(default="US", pattern=r"^[A-Z]{2}$")
    guests_per_room: int = Field(default=2, ge=1, le=8)
    hotels_per_city: int = Field(default=50, ge=1, le=1000)
    rates_per_hotel: int = Field(default=10, ge=1, le=100)
    radius_km: int = Field(default=10, ge=1, le=100)
    per_second: float = Field(default=4, gt=0, allow_inf_nan=False)
