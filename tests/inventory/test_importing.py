import asyncio

import pytest

from tests.inventory.files import EXAMPLE, named, offers, read, search, write
from wayhold.inventory.catalogue import Catalogue
from wayhold.inventory.errors import BadInventory
from wayhold.inventory.importing import Counts, import_inventory
from wayhold.inventory.store import open_store
from wayhold.trips.offers import Kind

STAYS = "name,city,price,capacity\n"
BUSES = "name,from,to,departs,duration,price\n"


def buses(*departures):
    return BUSES + "".join(f"Owl,Madrid,Porto,{time},7h,€30\n" for time in departures)


async def test_importing_again_revises_only_what_changed(pool, load):
    await load(stays=STAYS + "Inn,Porto,€80,4\nLodge,Porto,€60,2")
    before = (await search(pool)).stays
    report = await load(stays=STAYS + "New,Porto,€9,1\nLodge,Porto,€60.00,2\nInn,porto,€85,4")
    assert report.offers == {Kind.STAY: Counts(added=1, updated=1, unchanged=1)}
    after = (await search(pool)).stays
    assert named(after, "Lodge") == named(before, "Lodge")
    inn = named(after, "Inn")
    assert (inn.id, inn.revision, inn.price.minor) == (named(before, "Inn").id, 2, 8500)


async def test_an_offer_left_out_stays_on_sale_and_is_counted(pool, load):
    await load(stays=STAYS + "Inn,Porto,€80,4\nLodge,Porto,€60,2\nCasa,Lisbon,€70,1")
    report = await load(stays=STAYS + "Inn,Porto,€80,4")
    assert report.offers == {Kind.STAY: Counts(unchanged=1, missing=1)}
    assert len((await search(pool)).stays) == 3


async def test_withdrawing_the_missing_spares_other_cities_and_kinds(pool, load):
    await load(
        stays=STAYS + "Inn,Porto,€8,4\nLodge,Porto,€6,2\nCasa,Lisbon,€7,1", bus=buses("9:00")
    )
    report = await load(stays=STAYS + "Inn,Porto,€8,4", withdraw_missing=True)
    assert report.offers == {Kind.STAY: Counts(unchanged=1, withdrawn=1)}
    assert {offer.name for offer in offers(await search(pool))} == {"Inn", "Casa", "Owl"}


async def test_a_withdrawn_offer_comes_back_under_its_id_with_a_later_revision(pool, load):
    marked = "name,city,price,withdrawn\nInn,Porto,€80,{}\nTypo,Porto,€1,yes"
    await load(stays=marked.format(""))
    (first,) = (await search(pool)).stays
    report = await load(stays=marked.format("yes"))
    assert report.offers == {Kind.STAY: Counts(withdrawn=1)}
    assert report.skipped == {"marked withdrawn, but no such offer is stored": 1}
    assert await pool.fetch("TABLE wayhold.offer_terms") == []
    await load(stays=marked.format("no"))
    assert (await search(pool)).stays == (first.model_copy(update={"revision": 3}),)


async def test_a_retimed_leg_keeps_the_id_that_its_seats_are_counted_under(pool, load):
    async def ids():
        return {leg.departs // 60: leg.id for leg in (await search(pool)).legs}

    await load(buses=buses("9:00", "15:00"))
    first = await ids()
    await load(buses=buses("10:00", "15:00"))
    await load(buses=buses("10:00", "16:00"))
    assert await ids() == {10: first[9], 16: first[15]}
    await load(buses=buses("9:00", "10:00", "16:00"))
    last = await ids()
    assert (last[10], last[16], len(set(last.values()))) == (first[9], first[15], 3)
    report = await load(buses=buses("9:00", "10:00", "16:00"))
    assert report.offers == {Kind.TRANSPORT: Counts(unchanged=3)}


async def test_a_longer_season_is_the_same_offer_and_another_season_is_not(pool, load):
    season = "name,city,price,valid_from,valid_to\nInn,Porto,€80,{},{}"
    await load(stays=season.format("2030-05-01", "2030-08-31"))
    report = await load(stays=season.format("2030-04-01", "2030-09-30"))
    assert report.offers == {Kind.STAY: Counts(updated=1)}
    report = await load(stays=season.format("2030-10-01", "2030-12-31"))
    assert report.offers == {Kind.STAY: Counts(added=1, missing=1)}


async def test_an_id_can_be_added_later_and_then_carries_a_new_name(pool, load):
    await load(stays="name,city,price\nInn,Porto,€80")
    (first,) = (await search(pool)).stays
    await load(stays="id,name,city,price\n1,Inn,Porto,€80")
    assert (await search(pool)).stays == (first,)
    await load(stays="id,name,city,price\n1,Grand Inn,Porto,€80\n1,Casa,Lisbon,€70")
    stays = (await search(pool)).stays
    assert (len(stays), named(stays, "Grand Inn").id) == (2, first.id)


async def test_names_are_stored_as_text_whatever_they_hold(pool, load):
    name = r"""O'Neil's \N {"a",b}'); DROP TABLE offers; --"""
    cell = '"{}"'.format(name.replace('"', '""'))
    await load(restaurants=f'name,city,price,cuisines\n{cell},Porto,€9,"A\\b ""{{x}}"", NULL"')
    (found,) = (await search(pool)).restaurants
    assert (found.name, found.cuisines) == (name, ('A\\b "{x}"', "Null"))


async def test_one_bad_row_imports_nothing(pool, load):
    await load(stays=STAYS + "Inn,Porto,€80,4")
    before = await search(pool)
    with pytest.raises(BadInventory, match=r"stays\.csv, line 3: price: 'cheap' is not a number"):
        await load(stays=STAYS + "Inn,Porto,€99,4\nLodge,Porto,cheap,2", buses=buses("9:00"))
    assert await search(pool) == before


async def test_racing_imports_add_each_offer_once(pool):
    reports = await asyncio.gather(*(import_inventory(pool, EXAMPLE) for _ in range(3)))
    assert sorted(report.offers[Kind.STAY].added for report in reports) == [0, 0, 5]
    assert {offer.revision for offer in offers(await search(pool))} == {1}


async def test_an_unfinished_import_holds_up_no_search(pool, tmp_path):
    await import_inventory(pool, EXAMPLE)
    before = await search(pool)
    stock = read(write(tmp_path, stays="name,city,price\nHotel Sete Sardinhas,Lisbon,€1"))
    async with open_store(pool) as store:
        await store.save(stock, lambda _: None, withdraw_missing=True)
        assert await search(pool) == before
    assert len((await search(pool)).stays) == len(before.stays) - 1


async def test_a_later_import_keeps_what_it_does_not_say_about_a_city(pool, tmp_path):
    await import_inventory(pool, EXAMPLE)
    before = (await Catalogue(pool).vocabulary()).cities
    await import_inventory(pool, write(tmp_path, cities="city\nPORTO"))
    assert (await Catalogue(pool).vocabulary()).cities == before


async def test_progress_names_each_file_before_the_import_returns(pool):
    steps = []
    await import_inventory(pool, EXAMPLE, steps.append)
    stages = [step.stage for step in steps]
    assert {f"reading {file.name}" for file in EXAMPLE.iterdir()} < set(stages)
    assert stages[-1] == "updating the catalogue"
