"""Inventories written to disk, and read back without a database."""

import datetime as dt
from pathlib import Path
from textwrap import dedent

from wayhold.inventory.catalogue import Catalogue
from wayhold.inventory.tables.reading import read_tables
from wayhold.trips.places import City, fold
from wayhold.trips.request import Request

EXAMPLE = Path(__file__).resolve().parents[2] / "docs" / "example-inventory"

ZONES = {"Lisbon": "Europe/Lisbon", "Porto": "Europe/Lisbon", "Madrid": "Europe/Madrid"}
CITIES = "city,timezone\n" + "".join(f"{name},{zone}\n" for name, zone in ZONES.items())
KNOWN = {fold(name): City(name=name, timezone=zone) for name, zone in ZONES.items()}


def write(folder, **tables):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in tables.items():
        (folder / f"{name}.csv").write_bytes(dedent(text).lstrip("\n").encode())
    return folder


def read(path, known=KNOWN):
    return read_tables(path, known, lambda _: None)


def trip(origin="Madrid", destination=("Porto", "Lisbon"), start="2030-06-10", **rest):
    start = dt.date.fromisoformat(start)
    given = {"end": start + dt.timedelta(4), "currency": "EUR"} | rest
    return Request(origin=origin, destination=destination, start=start, **given)


async def search(pool, *args, margin_days=0, **kwargs):
    return await Catalogue(pool).search(trip(*args, **kwargs), margin_days)


def offers(notepad):
    return [*notepad.legs, *notepad.stays, *notepad.restaurants, *notepad.attractions]


def named(found, name):
    (offer,) = (offer for offer in found if offer.name == name)
    return offer
