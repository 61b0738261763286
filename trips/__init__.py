"""The pure model: requests, offers, itineraries, money and the rules."""
