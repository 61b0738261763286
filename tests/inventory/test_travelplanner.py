import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.inventory.files import named, search, write
from wayhold.inventory.catalogue import Catalogue
from wayhold.inventory.errors import BadInventory
from wayhold.inventory.importing import Counts, import_inventory
from wayhold.inventory.travelplanner import layout
from wayhold.inventory.travelplanner.flights import landing
from wayhold.trips.offers import HouseRule, Kind, Mode, Room

FLIGHTS = """\
,Flight Number,Price,DepTime,ArrTime,ActualElapsedTime,FlightDate,\
OriginCityName,DestCityName,Distance
0,F1,120,09:00,12:00,2 hours 0 minutes,2022-03-10,Denver,Austin,700.0
1,F2,99,22:30,01:30,2 hours 0 minutes,2022-03-10,Denver,Austin,700.0
2,F3,98,24:00,01:00,2 hours 0 minutes,2022-03-11,Austin,Denver,700.0
3,F4,97,21:00,24:00,2 hours 0 minutes,2022-03-11,Denver,Austin,700.0
4,F5,96,10:00,13:00,2 hours 0 minutes,2022-03-11,Denver,Austin,
5,F6,95,10:00,13:00,2 hours 0 minutes,2022-03-11,Denver,Elsewhere,1.0
"""
FILES = {
    layout.CITIES: "Denver\tColorado\nAustin\tTexas\nEl Paso\tTexas",
    layout.STAYS: """\
,NAME,room type,price,minimum nights,review rate number,house_rules,maximum occupancy,city
0,Quiet loft,Entire home/apt,200.0,2.0,4.0,,3,Austin
1," Quiet loft,
 upstairs; ",Entire home/apt,210.0,2.0,4.0,No pets & No children under 10,3,Austin
2,loft,Shared room,20.0,1.0,2.0,No pets,1,Austin
3,N/A,Shared room,20.0,1.0,2.0,No pets,1,Austin
""",
    layout.RESTAURANTS: """\
,Name,City,Cuisines,Average Cost,Aggregate Rating
0,Tin Spoon,Austin,"Tea, BBQ",14,0.0
1,TIN SPOON,Austin,Cafe,15,3.5
""",
    layout.ATTRACTIONS: """\
Name,Latitude,Longitude,Address,Phone,Website,City
Bat Tower,30.2,-97.7,Somewhere,Unknown,Unknown,Austin
""",
    layout.ROADS: """\
origin,destination,cost,duration,distance
Denver,Austin,,14 hours 1 min,"1,479 km"
Denver,Austin,,1 hour 0 mins,10 km
Austin,Denver,,,
Austin,Denver,,14 hours 5 mins,"1,480 km"
Denver,El Paso,,1 day 2 hours,"2,900 km"
""",
    layout.FLIGHTS: FLIGHTS,
}
AUSTIN = {"origin": "Denver", "destination": "Austin", "start": "2022-03-10", "currency": "USD"}


def database(folder, changed=()):
    for file, text in (FILES | dict(changed)).items():
        (folder / "database" / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / "database" / file).write_text(text)
    return folder


async def test_rows_are_read_as_the_benchmark_reads_them(pool, tmp_path):
    report = await import_inventory(pool, database(tmp_path))
    assert report.skipped == {
        "flights: city not in the list of cities": 1,
        "flights: have an empty cell": 1,
        "roads: have an empty cell": 1,
        "roads: repeat an earlier row": 2,
        "roads: take a day or more": 1,
        "stays: have an empty cell": 2,
        "stays: name is part of an earlier one": 1,
    }
    found = await search(pool, **AUSTIN)
    (stay,) = found.stays
    assert stay.name == " Quiet loft,\n upstairs; "
    assert (stay.room, stay.price.minor, stay.serves, stay.min_nights) == (Room.ENTIRE, 21000, 3, 2)
    assert stay.forbids == (HouseRule.CHILDREN, HouseRule.PETS)
    assert named(found.restaurants, "Tin Spoon").cuisines == ("Tea", "BBQ")
    assert len({restaurant.venue for restaurant in found.restaurants}) == 1
    assert named(found.attractions, "Bat Tower").price.minor == 0
    roads = {
        (leg.mode, leg.city, leg.price.minor, leg.serves, leg.minutes, leg.km)
        for leg in found.legs
        if leg.departs is None
    }
    assert roads == {
        (Mode.CAR, "Denver", 7300, 5, 841, 1479),
        (Mode.TAXI, "Denver", 147900, 4, 841, 1479),
    }
    times = {leg.name: (leg.departs, leg.arrives) for leg in found.legs if leg.mode is Mode.FLIGHT}
    assert times == {"F1": (540, 720), "F2": (1350, 1530), "F3": (1440, 1500), "F4": (1260, 1440)}
    assert named(found.legs, "F3").last_day == dt.date(2022, 3, 11)
    vocabulary = await Catalogue(pool).vocabulary()
    assert vocabulary.historical
    assert found.declares_full_days("Denver")
    assert named(vocabulary.cities, "El Paso").timezone == "America/Denver"


async def test_flights_are_updated_in_place_and_the_first_of_two_alike_counts(pool, tmp_path):
    twice = FLIGHTS + FLIGHTS.splitlines()[1].replace(",120,", ",1,")
    report = await import_inventory(pool, database(tmp_path, {layout.FLIGHTS: twice}) / "database")
    assert report.offers[Kind.TRANSPORT] == Counts(added=6)
    assert report.skipped["flights: repeat an earlier row"] == 1
    assert report.skipped["flights: have an empty cell"] == 1
    first = named((await search(pool, **AUSTIN)).legs, "F1")
    assert first.price.minor == 12000
    dearer = {layout.FLIGHTS: FLIGHTS.replace(",120,", ",130,")}
    report = await import_inventory(pool, database(tmp_path, dearer))
    assert report.offers[Kind.TRANSPORT] == Counts(updated=1, unchanged=5)
    second = named((await search(pool, **AUSTIN)).legs, "F1")
    assert (second.id, second.revision, second.price.minor) == (first.id, 2, 13000)


async def test_a_bad_flight_late_in_the_stream_undoes_the_whole_import(pool, tmp_path):
    row = "0,G{},120,{},12:00,2 hours 0 minutes,2022-03-10,Denver,Austin,700.0\n"
    rows = "".join(row.format(number, "09:00") for number in range(5000)) + row.format("", "25:00")
    with pytest.raises(BadInventory, match=r"2022\.csv, line 5008: '25:00' is not a time"):
        await import_inventory(pool, database(tmp_path, {layout.FLIGHTS: FLIGHTS + rows}))
    assert await pool.fetch("TABLE wayhold.offer_terms") == []
    assert (await Catalogue(pool).vocabulary()).cities == ()


async def test_a_city_that_cannot_be_placed_is_refused_until_its_zone_is_given(pool, tmp_path):
    folder = database(tmp_path, {layout.CITIES: FILES[layout.CITIES] + "\nZzyzzogeton\tNarnia"})
    with pytest.raises(BadInventory, match="line 4: the time zone of 'Zzyzzogeton'"):
        await import_inventory(pool, folder)
    await import_inventory(pool, write(tmp_path / "own", cities="city,timezone\nZzyzzogeton,UTC"))
    assert (await import_inventory(pool, folder)).cities == 4


async def test_a_stored_namesake_is_not_taken_for_the_benchmarks_city(pool, tmp_path):
    await import_inventory(pool, write(tmp_path / "own", cities="city,region\nEl Paso,Illinois"))
    with pytest.raises(BadInventory, match="the catalogue's El Paso is in Illinois"):
        await import_inventory(pool, database(tmp_path))


async def test_a_lacking_file_is_named(pool, tmp_path):
    (database(tmp_path) / "database" / layout.FLIGHTS).unlink()
    with pytest.raises(BadInventory, match="lacks flights/"):
        await import_inventory(pool, tmp_path)


@given(st.integers(0, 1440), st.integers(1, 1200), st.integers(-11, 11))
def test_a_flight_lands_on_the_day_that_its_elapsed_time_tells(departs, elapsed, hours_ahead):
    arrives = departs + elapsed + 60 * hours_ahead
    assert landing(departs, arrives % 1440, elapsed) == arrives


async def test_the_real_database_gives_the_published_counts_and_sound_zones(pool, travelplanner):
    report = await import_inventory(pool, travelplanner)
    shadowed = [
        report.skipped[f"{what}: name is part of an earlier one"]
        for what in ("stays", "restaurants", "attractions")
    ]
    assert (report.cities, shadowed) == (312, [3, 63, 43])
    zones = {city.name: city.timezone for city in (await Catalogue(pool).vocabulary()).cities}
    expected = {
        "Washington": "America/New_York",
        "Birmingham": "America/Chicago",
        "St. Petersburg": "America/New_York",
        "San Juan": "America/Puerto_Rico",
        "Butte": "America/Denver",
        "Adak Island": "America/Adak",
        "Panama City": "America/Chicago",
        "Memphis": "America/Chicago",
    }
    assert {name: zones[name] for name in expected} == expected
