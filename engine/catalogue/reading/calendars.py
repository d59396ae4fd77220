"""Dates in a delivered record that cannot be of the Common Era."""

from contextlib import suppress

from engine.catalogue.reading.incoming import Incoming
from engine.errors import InputError
from engine.reading.dates import year_in

# Nothing had a publisher before this. The Islamic calendars have yet to reach it.
FIRST_PRINTING = 1450


def leave_out_other_calendar(record: Incoming) -> list[str]:
    """Takes such a date out of the record, and gives the message that says so."""
    with suppress(InputError):
        if "publisher" in record.values and year_in(record.values.get("date", "")) < FIRST_PRINTING:
            return [
                f"Its date, {record.values.pop('date')[:50]}, is before printing began, so it is "
                "probably of another calendar and was left out. Give the year of the Common Era."
            ]
    return []
