"""Flex-TravelPlanner: TravelPlanner's queries, told over several turns."""
