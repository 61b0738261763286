import asyncio
import datetime as dt
from collections import Counter, defaultdict

from tests.inventory.files import EXAMPLE, offers, search
from wayhold.inventory import sample
from wayhold.inventory.catalogue import Catalogue
from wayhold.inventory.importing import import_inventory
from wayhold.inventory.sample import ensure_sample, invention, world
from wayhold.trips import clock
from wayhold.trips.offers import Leg, Mode, Stay, Venue
from wayhold.trips.request import MAX_NIGHTS

TEXAS = {"origin": "Denver", "destination": {"region": "Texas"}, "currency": "USD"}


async def test_racing_callers_load_one_sample_that_the_first_import_removes(pool):
    await asyncio.gather(*(ensure_sample(pool) for _ in range(3)))
    vocabulary = await Catalogue(pool).vocabulary()
    assert (vocabulary.sample, vocabulary.historical) == (True, False)
    assert set(vocabulary.cuisines) == set(world.KITCHENS)
    found = await search(pool, start="2150-01-01", **TEXAS)
    assert found.declares_full_days("Denver")
    assert {leg.mode for leg in found.legs} == set(Mode) - {Mode.BUS}
    assert {(o.source, o.revision, o.capacity) for o in offers(found)} == {("sample", 1, None)}

    await import_inventory(pool, EXAMPLE)
    await ensure_sample(pool)
    vocabulary = await Catalogue(pool).vocabulary()
    assert (vocabulary.sample, len(vocabulary.cities)) == (False, 3)
    assert await pool.fetchval("SELECT count(*) FROM wayhold.offer_terms") == 23


async def test_a_changed_sample_replaces_the_old(pool, monkeypatch):
    denver, austin, dallas = (p for p in world.PLACES if p.name in ("Austin", "Dallas", "Denver"))
    monkeypatch.setattr(world, "PLACES", (denver, austin, dallas))
    await ensure_sample(pool)
    kept = tuple(p._replace(dearness=200) for p in world.PLACES if p.name != "Dallas")
    monkeypatch.setattr(world, "PLACES", kept)
    monkeypatch.setattr(sample, "_digest", lambda: "a later release")
    await ensure_sample(pool)
    found = await search(pool, **TEXAS)
    assert list(found.cities) == ["Denver", "Austin"]
    assert {stay.revision for stay in found.stays} == {2}
    on_sale = {id for (id,) in await pool.fetch("SELECT id FROM wayhold.offer_terms")}
    assert on_sale == {offer.id for offer in invention.offers()}


def test_every_city_can_fill_the_longest_trip_and_be_reached_from_every_other():
    by_city, routes = defaultdict(list), set()
    for offer in invention.offers():
        by_city[offer.city].append(offer)
        if isinstance(offer, Leg) and offer.mode is not Mode.CAR:
            routes.add((offer.city, offer.to))
    assert len(routes) == len(world.PLACES) * (len(world.PLACES) - 1)
    monday = dt.date(2030, 1, 7)
    for found in by_city.values():
        assert len({o.room for o in found if isinstance(o, Stay) and not o.forbids}) == 3
        venues = [offer for offer in found if isinstance(offer, Venue)]
        assert len({venue.venue for venue in venues}) == len(venues) >= 5 * (MAX_NIGHTS + 1)
        open_for = Counter(
            slot
            for venue in venues
            for slot, sitting in clock.SITTINGS.items()
            if sitting.kind is venue.kind and clock.visit_starts(venue, slot, monday)
        )
        assert min(open_for[slot] for slot in clock.SITTINGS) > MAX_NIGHTS
