"""An invented database, a query, and a plan that passes every rule."""

DATABASE = {
    "background/citySet_with_states.txt": "Ashby\tNorth\nBirch\tSouth\nCrook\tSouth\nDunn\tNorth",
    "attractions/attractions.csv": "Name,City\nOld Mill,Birch\nThe Weir,Birch\nFort,Crook\n",
    "restaurants/clean_restaurant_2022.csv": """\
,Name,City,Cuisines,Average Cost
0,Corner Cafe,Birch,"Tea, French",10
1,Cafe,Birch,Tea,1
2,"Salt, Pepper",Birch,Indian,20
3,Grill,Birch,BBQ,30
4,Home Diner,Ashby,Mexican,5
5,Noodles,Birch,Chinese,7
6,No Menu,Birch,,7
""",
    "accommodations/clean_accommodations_2022.csv": """\
,NAME,room type,price,minimum nights,house_rules,maximum occupancy,city
0,Loft,Entire home/apt,100.0,2.0,No smoking & No parties,2,Birch
1,Bunk,Shared room,10.0,1.0,No pets,1,Birch
2,"Two
lines ",Private room,50.0,1.0,No pets,3,Birch
3,Cabin A,Private room,60.0,9.0,No pets,3,Birch
4,Cabin B,Private room,70.0,9.0,No pets,3,Birch
""",
    "googleDistanceMatrix/distance.csv": """\
origin,destination,cost,duration,distance
Ashby,Birch,,11 hours,"1,019 km"
Ashby,Birch,,1 hour,10 km
Birch,Ashby,,11 hours,"1,019 km"
Ashby,Crook,,1 day 2 hours,"2,500 km"
""",
    "flights/clean_Flights_2022.csv": """\
,Flight Number,Price,FlightDate,OriginCityName,DestCityName
0,F1,200,2022-01-01,Ashby,Birch
1,F2,300,2022-12-31,Birch,Ashby
2,F3,,2022-01-01,Ashby,Birch
""",
}

QUERY = {
    "query": "Three days in Birch",
    "org": "Ashby",
    "dest": "Birch",
    "days": 3,
    "visiting_city_number": 1,
    "people_number": 3,
    "budget": 100_000,
    "local_constraint": {"house rule": None, "cuisine": None, "room type": None},
}


def plan(*changes):
    """Each change is a day's number, a field and its new text."""
    nothing = dict.fromkeys(
        ("transportation", "breakfast", "attraction", "lunch", "dinner", "accommodation"), "-"
    )
    days = [
        {
            "current_city": "from Ashby to Birch",
            "transportation": "Flight Number: F1, from Ashby to Birch",
            "accommodation": "Loft, Birch",
        },
        {
            "current_city": "Birch",
            "breakfast": "Corner Cafe, Birch",
            "attraction": "Old Mill, Birch;",
            "lunch": "Salt, Pepper, Birch",
            "dinner": "Grill, Birch(South)",
            "accommodation": "Loft, Birch",
        },
        {
            "current_city": "from Birch(South) to Ashby",
            "transportation": "Flight Number: F2, from Birch to Ashby",
        },
    ]
    days = [{"days": number, **nothing, **day} for number, day in enumerate(days, 1)]
    for number, field, text in changes:
        days[number - 1][field] = text
    return days
