"""Hotels from LiteAPI, which quotes a room and holds nothing."""
