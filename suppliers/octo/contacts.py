"""What a supplier is told about the travellers."""

from typing import Any

from wayhold.suppliers.octo.replies import Option, Record
from wayhold.trips.travellers import Party

CAN_GIVE = frozenset({"firstName", "lastName", "fullName", "emailAddress", "phoneNumber"})


def details(party: Party, record: Record, option: Option) -> dict[str, Any] | None:
    """For a confirmation's body, or None where the party lacks something that is required."""
    lead = _contact(party, 0)
    if not option.required_contact_fields <= lead.keys():
        return None
    required = {unit.id: unit.required_contact_fields for unit in option.units}
    tickets = []
    for number, ticket in enumerate(record.unit_items):
        fields, known = required.get(ticket.unit_id, frozenset()), _contact(party, number)
        if not fields <= known.keys():
            return None
        contact = {field: known[field] for field in sorted(fields)}
        tickets.append({"uuid": ticket.uuid, "unitId": ticket.unit_id, "contact": contact})
    # Tickets that are sent replace those held, so it is all of them or none.
    if any(ticket["contact"] for ticket in tickets):
        return {"contact": lead, "unitItems": tickets}
    return {"contact": lead}


def _contact(party: Party, number: int) -> dict[str, str]:
    known = {"emailAddress": party.email, "phoneNumber": party.phone}
    if number < len(party.travellers):
        first, last = party.travellers[number].first_name, party.travellers[number].last_name
        known |= {"firstName": first, "lastName": last, "fullName": f"{first} {last}"}
    return {field: value for field, value in known.items() if value}
