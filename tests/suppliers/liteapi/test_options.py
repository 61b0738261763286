import traceback

import pytest

from tests.suppliers.liteapi.trip import query_for
from tests.suppliers.spec import load
from wayhold.suppliers.liteapi.adapter import LiteApi
from wayhold.suppliers.liteapi.options import Options
from wayhold.suppliers.supplier import NotSent

LOCAL = {"search_url": "http://127.0.0.1", "booking_url": "http://127.0.0.1"}
SECRET = "hidden"


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("key", f"{SECRET}\n"),
        ("search_url", f"ftp://127.0.0.1/{SECRET}"),
        ("booking_url", f"http://127.0.0.1:{SECRET}"),
        ("payment", SECRET),
        ("nationality", SECRET),
        ("hotels_per_city", SECRET),
        ("per_second", "0"),
        ("misspelt", SECRET),
    ],
)
def test_a_wrong_option_is_named_without_any_value(option, value):
    with pytest.raises(ValueError, match=option) as raised:
        LiteApi(LOCAL | {"key": SECRET, option: value})
    assert SECRET not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("options", [LOCAL, LOCAL | {"key": ""}])
def test_the_key_is_required(options):
    with pytest.raises(ValueError, match="option key"):
        LiteApi(options)


def test_the_default_urls_are_the_specs_servers(specs):
    options = Options.read({"key": SECRET})
    for name, url in (("search", options.search_url), ("booking", options.booking_url)):
        assert load(f"liteapi-{name}.json").document["servers"] == [{"url": url}]


async def test_a_wrong_key_is_said_to_be_wrong(configured, referee):
    referee.excused = {"POST /hotels/rates reply 401: status"}
    with pytest.raises(NotSent, match="credentials"):
        await configured(key=SECRET).search(query_for())
