"""Whole files, as people save them."""

import csv
import datetime as dt
import io
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.inventory.files import EXAMPLE, read, write
from wayhold.inventory.errors import MAX_FAULTS, BadInventory
from wayhold.inventory.rows import COLUMNS
from wayhold.inventory.tables import reading, sheets, workbook
from wayhold.trips.places import City

in_one_folder = settings(
    max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def values(stock, *columns):
    rows = [dict(zip(COLUMNS, line[:-1].split("\t"), strict=True)) for line in stock.lines]
    return [" ".join(row[column] for column in columns) for row in rows]


def refusal(path, **known):
    with pytest.raises(BadInventory) as raised:
        read(path, **known)
    return str(raised.value)


def example(name):
    return list(csv.reader(io.StringIO((EXAMPLE / f"{name}.csv").read_text(encoding="utf-8"))))


@in_one_folder
@given(
    name=st.sampled_from(["stays", "transport", "restaurants", "attractions"]),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    spell=st.sampled_from([str.upper, str.title, lambda h: f" {h.replace('_', ' ')} "]),
    above=st.lists(st.sampled_from([[], ["Price list, summer"], ["sep=;"], ["", ""]]), max_size=3),
    rng=st.randoms(),
)
def test_a_table_loads_the_same_however_it_is_saved(
    tmp_path, name, separator, ending, encoding, quoting, spell, above, rng
):
    header, *rows = example(name)
    for row in rows:
        for index, column in enumerate(header):
            if column in ("price", "rating") and separator != ",":
                row[index] = row[index].replace(".", ",")
            elif column not in ("name", "venue"):
                row[index] = rng.choice([str.upper, str.lower, " {} ".format])(row[index])
    header = [spell(column) for column in header]
    order = rng.sample(range(len(header)), len(header))
    body = [[row[index] for index in order] for row in [header, *rng.sample(rows, len(rows))]]
    body.insert(rng.randint(2, len(body)), rng.choice([[], [""] * len(header), body[0]]))
    path = tmp_path / f"{name.upper()} (2).csv"
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator=ending, quoting=quoting)
        writer.writerows([*above, *body])
    assert sorted(read(path).lines) == sorted(read(EXAMPLE / f"{name}.csv").lines)


@in_one_folder
@given(st.sampled_from(["stays", "transport", "restaurants"]), st.data())
def test_a_damaged_file_loads_or_is_refused_by_line(tmp_path, name, data):
    text = (EXAMPLE / f"{name}.csv").read_bytes()
    start = data.draw(st.integers(0, len(text)))
    noise = data.draw(st.binary(max_size=4) | st.sampled_from([b'"', b",", b"\n", b"9" * 30]))
    path = tmp_path / f"{name}.csv"
    path.write_bytes(text[:start] + noise + text[start + data.draw(st.integers(0, 3)) :])
    try:
        outcome = len(read(path).lines) >= len(example(name)) - 2
    except BadInventory as refused:
        outcome = str(refused).startswith(f"{name}.csv, line ")
    assert outcome


@pytest.mark.parametrize(
    ("text", "prices"),
    [
        ("name;city;price\nA;Porto;1.234 €\nB;Porto;80,50", ["123400 EUR", "8050 EUR"]),
        ("name;city;price;rating\nA;Porto;€1.234;4,5", ["123400 EUR"]),
        ('name,city,price\nA,Porto,"$1,234"\nB,Porto,free', ["123400 USD", "0 USD"]),
        ("name,city,Price (JPY)\nA,Porto,¥9000", ["9000 JPY"]),
        ("name,city,price,currency\nA,Porto,$80,cad\nTotal,,80,", ["8000 CAD"]),
        (",name,city,price_eur,notes,#floor\n0,A,Porto,80,nice,3", ["8000 EUR"]),
    ],
)
def test_prices_are_settled_by_what_stands_around_them(tmp_path, text, prices):
    assert values(read(write(tmp_path, stays=text)), "price", "currency") == prices


def test_one_clear_date_settles_the_others(tmp_path):
    text = "from,to,price,duration,date\nPorto,Lisbon,€9,3h,01/02/2030\nPorto,Lisbon,€9,3h,{}"
    for clear, first in (("13/02/2030", "2030-02-01"), ("02/13/2030", "2030-01-02")):
        stock = read(write(tmp_path, trains=text.format(clear)))
        assert values(stock, "first_day") == [first, "2030-02-13"]


LEG = "from,to,price,date,departs,arrives,duration\nMadrid,Porto,€9,"


@pytest.mark.parametrize(
    ("cells", "times"),
    [
        ("2030-06-10,09:00,08:50,", "540 530 50"),
        ("2030-06-10,00:10,23:55,", "10 -5 45"),
        ("2030-06-10,22:00,6:00 am,", "1320 1800 540"),
        ("2030-06-10,14:00,12:00+1,", "840 2160 1380"),
        ("2030-06-10,14:00,14:00,25h", "840 2280 1500"),
        (",2030-06-10 22:00,2030-06-11T06:00:00,", "1320 1800 540"),
        ("2030-03-30,22:00,06:00,", "1320 1800 480"),
        (",any,,2h", r"\N \N 120"),
    ],
)
def test_a_leg_is_timed_across_zones_midnight_and_summer_time(tmp_path, cells, times):
    stock = read(write(tmp_path, buses=LEG + cells))
    assert values(stock, "departs", "arrives", "minutes") == [times]


STAY = "name,city,price,{}\nInn,Porto,€80,{}"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("stays", STAY.format("capacty", 3), "line 1: 'capacty' is not a column of stays. Did you"),
        ("stays", STAY.format("", 3), "line 2: column 4 has a value but no heading"),
        ("stays", STAY.format("cost", 3), "'price' and 'cost' are the same column"),
        ("stays", STAY.format("capacity", "2.5"), "line 2: capacity: '2.5' is not a whole number"),
        ("stays", STAY.format("capacity", "#REF!"), "capacity: the cell shows the error #REF!"),
        ("stays", STAY.format("rating", 8.7), "rating: '8.7' is not a number from 0 to 5"),
        ("stays", STAY.format("currency", "USD"), "price: is given in both EUR and USD"),
        ("stays", STAY.format("date", "01/02/2030"), "line 2: date: '01/02/2030' is ambiguous"),
        ("stays", STAY.format("timezone", "EST"), "timezone: 'EST' is not a time zone"),
        ("stays", STAY.format("cancellation_fee", 25), "Write 25% if so meant"),
        ("stays", STAY.format("cancellation", "flexible"), "'flexible' is not terms such as"),
        ("stays", STAY.format("notes", '"open\nB,Porto,€1,'), "line 2: check the quotation marks"),
        ("stays", STAY.format("notes", '"a\nb"\n\nB,Porto,,'), "line 5: price: is empty"),
        ("stays", STAY.format("notes", "\nINN,Porto,€90,"), "same offer as in stays.csv, line 2"),
        ("stays", "name,city,price\nInn,Porto,€1,200", "line 2: 4 cells under 3 headings"),
        ("stays", "name,city,price\nInn,Porto,€1.234", "price: '1.234' is ambiguous"),
        ("stays", "name,city,price\nInn,Porto,€0.125", "more than the 2 decimal places of EUR"),
        ("stays", "name,city,price\nInn,Porto,80", "its currency is not clear"),
        ("stays", "name,city,price\nInn,Porto,80 kr", "its currency is not clear"),
        ("stays", "name,city,prize\nInn,Porto,€8", "header with price (found instead: 'prize')"),
        ("stays", "name,city,price\n", "has no rows"),
        ("stays", "", "stays.csv: the file is empty"),
        ("export", "name,city,price\nInn,Porto,€80", "tells what this table holds"),
        ("buses", LEG + "2030-06-10,14:00,12:00,", "If that is right, write +1"),
        ("buses", LEG + "2030-06-10,09:00,12:00,3h", "the times make 4 h"),
        ("buses", LEG + ",09:00,,", "give a duration, or departs and arrives"),
        ("buses", LEG + ",,,3", "'3' is not a duration with its unit"),
        ("transport", LEG + ",,,3h", "mode: give one of"),
        ("taxis", "from,to,price,minutes,seats\nPorto,Lisbon,€9,90,4", "seats: write capacity"),
    ],
)
def test_a_fault_is_named_by_file_line_and_cause(tmp_path, name, text, message):
    assert message in refusal(write(tmp_path, **{name: text}))


def test_faults_of_several_files_are_listed_up_to_a_limit(tmp_path):
    bad = "name,city,price\n" + "".join(f"N{number},Porto,?\n" for number in range(15))
    lines = refusal(write(tmp_path, stays=bad, restaurants=bad)).splitlines()
    assert len(lines) == MAX_FAULTS + 1
    assert lines[-2].startswith("restaurants.csv, line 6: price")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_with_the_remedy(tmp_path, encoding):
    (tmp_path / "stays.csv").write_text("name,city,price\nCafé,Porto,€8", encoding=encoding)
    assert 'Save the file as "CSV UTF-8"' in refusal(tmp_path)


def test_a_header_alone_can_tell_the_kind_and_other_files_are_reported(tmp_path):
    (write(tmp_path, export=STAY.format("sleeps", 3)) / "logo.png").touch()
    stock = read(tmp_path)
    assert (values(stock, "kind", "serves"), stock.notes) == (["stay 3"], ["Not read: logo.png."])


@pytest.mark.parametrize(
    ("row", "region", "zone"),
    [
        ("Kyoto,,,", "Japan", "Asia/Tokyo"),
        ("PARIS,,,", "France", "Europe/Paris"),
        ("Paris,TX,,", "Texas", "America/Chicago"),
        ("Portland,Maine,,", "Maine", "America/New_York"),
        ("Florence,,,EUR", "Italy", "Europe/Rome"),
        ("Florence,Tuscany,Italy,", "Tuscany", "Europe/Rome"),
        ("Tbilisi,Georgia,,", "Georgia", "Asia/Tbilisi"),
        ("Perth,WA,Australia,", "WA", "Australia/Perth"),
        ("New York,,,", "New York", "America/New_York"),
        ("Wien,,,", "Austria", "Europe/Vienna"),
        ("Boston,,,USD", "Massachusetts", "America/New_York"),
        ("Paris,,,USD", "France", "Europe/Paris"),
        ("Moab,,,", "Utah", "America/Denver"),
    ],
)
def test_a_blank_time_zone_is_looked_up_and_reported(tmp_path, row, region, zone):
    stock = read(write(tmp_path, cities=f"city,region,country,currency\n{row}"), {})
    assert stock.cities == [City(name=row.split(",")[0].title(), region=region, timezone=zone)]
    assert zone in stock.notes[0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Portland,,", "ambiguous: it could be in Oregon"),
        ("London,Ontario,", "ambiguous"),
        ("London,,CAD", "ambiguous"),
        ("Goa,,INR", "is 'Goa' the town in Philippines?"),
        ("Lisbonn,,", "no town named 'Lisbonn'"),
        ("Portland,Maine,\nPortland,Oregon,", "Two cities need two names"),
    ],
)
def test_a_doubtful_city_is_never_guessed(tmp_path, row, message):
    assert message in refusal(write(tmp_path, cities=f"city,region,currency\n{row}"), known={})


def test_a_namesake_cannot_move_a_stored_city(tmp_path):
    known = {"portland": City(name="Portland", region="Oregon", timezone="America/Los_Angeles")}
    folder = write(tmp_path, cities="city,region\nPortland,Maine")
    assert "the catalogue's Portland is in Oregon" in refusal(folder, known=known)


def book(path, **tables):
    made = openpyxl.Workbook()
    for name, rows in tables.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    made.save(path)
    return made


def test_a_workbook_loads_as_the_same_tables_in_csv(tmp_path):
    tables = {file.stem: [["Rates"], [], *example(file.stem)] for file in EXAMPLE.iterdir()}
    book(tmp_path / "all.xlsx", Notes=[["Ask before changing"]], **tables)
    assert sorted(read(tmp_path / "all.xlsx", {}).lines) == sorted(read(EXAMPLE, {}).lines)


def test_a_workbooks_cells_are_read_with_their_types_formats_and_merges(tmp_path):
    path, day = tmp_path / "book.xlsx", dt.date(2030, 2, 1)
    header = ["from", "to", "date", "departs", "duration", "price", "capacity", "cancellation fee"]
    first = ["Porto", "Lisbon", day, dt.time(9, 5), dt.timedelta(hours=26), 0.1 + 0.2, 7, 0.5]
    second = [None, "Madrid", day, dt.datetime(2030, 2, 1), dt.time(2), 1234, None, 0.25]
    made = book(path, Trains=[header, first, second])
    sheet = made["Trains"]
    sheet["F2"].number_format, sheet["F3"].number_format = "#,##0.00 [$€-816]", '"£"#,##0'
    sheet["H2"].number_format = sheet["H3"].number_format = "0%"
    sheet.merge_cells("A2:A3")
    sheet.merge_cells("G2:G3")
    made.save(path)
    columns = ("city", "first_day", "departs", "minutes", "price", "currency", "capacity")
    assert values(read(path), *columns, "fee_percent") == [
        "Porto 2030-02-01 545 1560 30 EUR 7 50",
        "Porto 2030-02-01 0 120 123400 GBP 7 25",
    ]


@pytest.mark.parametrize(("cell", "cause"), [("=1+1", "formula has no result"), ("#N/A", "error")])
def test_a_cell_with_no_value_is_not_taken_for_unlimited(tmp_path, cell, cause):
    rows = [["name", "city", "price", "capacity"], ["Inn", "Porto", "€80", cell]]
    book(tmp_path / "book.xlsx", Hotels=rows)
    message = refusal(tmp_path)
    assert message.startswith("book.xlsx, sheet 'Hotels', row 2: capacity: ")
    assert cause in message


def test_a_zip_bomb_or_a_false_workbook_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(workbook.MAX_UNPACKED + 1))
    (tmp_path / "false.xlsx").write_text("name,city")
    bomb, false = refusal(tmp_path).splitlines()
    assert "unpacks to over 64 MB" in bomb
    assert "not a readable xlsx workbook" in false


def test_a_small_workbook_that_spans_too_many_cells_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_CELLS", 100_000)
    made = openpyxl.Workbook()
    for row in range(1, 10):
        made.active.cell(row, 16_384).number_format = "0%"
    made.save(tmp_path / "wide.xlsx")
    assert "spans over 100,000 cells" in refusal(tmp_path)


def test_input_past_a_limit_is_refused(tmp_path, monkeypatch):
    path = write(tmp_path, stays=STAY.format("notes", "x" * 200_000)) / "stays.csv"
    assert "line 2: longer than 100,000 characters" in refusal(path)
    write(tmp_path, stays=STAY.format("notes", "\n" * 10))
    monkeypatch.setattr(reading, "MAX_ROWS", 10)
    assert "at most 10 lines" in refusal(path)
    with path.open("ab") as file:
        file.truncate(sheets.MAX_BYTES + 1)
    assert "200 MB" in refusal(path)
    assert "no such file or folder" in refusal(tmp_path / "elsewhere")
