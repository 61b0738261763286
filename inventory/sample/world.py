"""The facts and the words that the sample is made from."""

from typing import NamedTuple


class Place(NamedTuple):
    name: str
    state: str
    timezone: str
    latitude: float
    longitude: float
    dearness: int
    """Prices, as a percentage of the usual."""
    hub: bool = False


_EAST, _CENTRAL = "America/New_York", "America/Chicago"
_MOUNTAIN, _PACIFIC = "America/Denver", "America/Los_Angeles"

PLACES = (
    Place("Atlanta", "Georgia", _EAST, 33.75, -84.39, 100, hub=True),
    Place("Austin", "Texas", _CENTRAL, 30.27, -97.74, 105),
    Place("Boston", "Massachusetts", _EAST, 42.36, -71.06, 135),
    Place("Chicago", "Illinois", _CENTRAL, 41.88, -87.63, 115, hub=True),
    Place("Colorado Springs", "Colorado", _MOUNTAIN, 38.83, -104.82, 90),
    Place("Dallas", "Texas", _CENTRAL, 32.78, -96.80, 100, hub=True),
    Place("Denver", "Colorado", _MOUNTAIN, 39.74, -104.99, 105, hub=True),
    Place("Grand Junction", "Colorado", _MOUNTAIN, 39.06, -108.55, 80),
    Place("Houston", "Texas", _CENTRAL, 29.76, -95.37, 95, hub=True),
    Place("Las Vegas", "Nevada", _PACIFIC, 36.17, -115.14, 100),
    Place("Los Angeles", "California", _PACIFIC, 34.05, -118.24, 130, hub=True),
    Place("Miami", "Florida", _EAST, 25.76, -80.19, 125, hub=True),
    Place("Minneapolis", "Minnesota", _CENTRAL, 44.98, -93.27, 95),
    Place("Nashville", "Tennessee", _CENTRAL, 36.16, -86.78, 105),
    Place("New Orleans", "Louisiana", _CENTRAL, 29.95, -90.07, 100),
    Place("New York", "New York", _EAST, 40.71, -74.01, 155, hub=True),
    Place("Orlando", "Florida", _EAST, 28.54, -81.38, 95),
    Place("Philadelphia", "Pennsylvania", _EAST, 39.95, -75.17, 105),
    Place("Phoenix", "Arizona", "America/Phoenix", 33.45, -112.07, 95),
    Place("Portland", "Oregon", _PACIFIC, 45.52, -122.68, 100),
    Place("Sacramento", "California", _PACIFIC, 38.58, -121.49, 100),
    Place("Salt Lake City", "Utah", _MOUNTAIN, 40.76, -111.89, 90),
    Place("San Antonio", "Texas", _CENTRAL, 29.42, -98.49, 85),
    Place("San Diego", "California", _PACIFIC, 32.72, -117.16, 120),
    Place("San Francisco", "California", _PACIFIC, 37.77, -122.42, 145, hub=True),
    Place("Seattle", "Washington", _PACIFIC, 47.61, -122.33, 125, hub=True),
    Place("Tampa", "Florida", _EAST, 27.95, -82.46, 95),
    Place("Washington", "District of Columbia", _EAST, 38.91, -77.04, 130),
)

AIRLINES = ("Bluewren Air", "Larkspur Airways", "Tamarack Air", "Sundog Airlines")

RAILWAYS = {
    "Tidewater Flyer": ("Boston", "New York", "Philadelphia", "Washington"),
    "Rain Country Limited": ("Seattle", "Portland"),
    "Kelp Coast Express": ("Los Angeles", "San Diego"),
    "Delta Heron": ("San Francisco", "Sacramento"),
    "Palmetto Arrow": ("Miami", "Orlando"),
    "Pecan Belt Limited": ("Dallas", "Austin", "San Antonio"),
}

FIRST_WORDS = (
    *("Amber", "Bramble", "Cinder", "Copper", "Drowsy", "Ember", "Fable", "Gilded", "Hazel"),
    *("Indigo", "Juniper", "Linden", "Mossy", "Nimble", "Ochre", "Pewter", "Quiet", "Russet"),
    *("Saffron", "Tawny", "Umber", "Velvet", "Wander", "Yarrow"),
)
SECOND_WORDS = (
    *("Anvil", "Badger", "Compass", "Dipper", "Finch", "Gable", "Heron", "Kettle", "Lantern"),
    *("Magpie", "Otter", "Plover", "Quill", "Sparrow", "Thimble", "Vane", "Wren", "Marten"),
)

KITCHENS = {
    "American": ("Diner", "Grill"),
    "Mexican": ("Cantina", "Taqueria"),
    "Italian": ("Trattoria", "Osteria"),
    "Chinese": ("Dumpling House", "Wok"),
    "French": ("Bistro", "Brasserie"),
    "Indian": ("Tandoor", "Curry House"),
    "Mediterranean": ("Mezze Bar", "Taverna"),
    "Japanese": ("Izakaya", "Ramen Bar"),
    "Thai": ("Thai Kitchen", "Noodle Bar"),
    "Seafood": ("Oyster Bar", "Fish House"),
    "BBQ": ("Smokehouse", "Barbecue"),
    "Vegetarian": ("Greens", "Garden Table"),
}
BREAKFASTS = (
    ("Cafe", ("American", "Vegetarian")),
    ("Pancake House", ("American",)),
    ("Boulangerie", ("French",)),
    ("Breakfast Tacos", ("Mexican",)),
    ("Espresso Bar", ("Italian",)),
    ("Coffee House", ("American",)),
)

# What it is, its usual ticket in dollars, and its hours of opening and closing.
SIGHTS = (
    ("Park", 0, 6, 21),
    ("Art Museum", 22, 10, 17),
    ("Botanical Garden", 14, 9, 18),
    ("Market Hall", 0, 8, 19),
    ("History Museum", 15, 10, 17),
    ("Lookout", 0, 6, 22),
    ("Science Center", 24, 9, 17),
    ("Sculpture Walk", 0, 7, 20),
    ("Aquarium", 32, 9, 18),
    ("Gallery", 8, 11, 18),
    ("Nature Trail", 0, 6, 19),
    ("Music Museum", 18, 10, 18),
)

# What it is, the room, how many it sleeps, its usual dollars a night, and its fewest nights.
LODGINGS = (
    ("Hostel", "shared", 1, 38, 1),
    ("Bunkhouse", "shared", 1, 46, 1),
    ("Motor Lodge", "private", 2, 84, 1),
    ("Guesthouse", "private", 2, 105, 1),
    ("Inn", "private", 2, 128, 1),
    ("Bed and Breakfast", "private", 2, 142, 2),
    ("Hotel", "private", 2, 168, 1),
    ("Suites", "private", 4, 205, 1),
    ("Grand Hotel", "private", 2, 290, 1),
    ("Studio", "entire", 2, 124, 1),
    ("Loft", "entire", 3, 172, 2),
    ("Cottage", "entire", 4, 196, 1),
    ("Bungalow", "entire", 5, 238, 2),
    ("Townhouse", "entire", 8, 345, 3),
)
