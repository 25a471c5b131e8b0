"""Time zones that a date gives by name."""

import re

# Names with one common meaning. Those of North America are RFC 822's, so CST is Chicago's; BST is Britain's.
_NAMES = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT COT PET",
    -4: "EDT CLT VET", -3.5: "NST", -3: "ADT ART BRT CLST UYT", -2.5: "NDT", -2: "BRST", 0: "UT UTC GMT WET",
    1: "BST CET MEZ WAT WEST", 2: "CAT CEST EET MESZ SAST", 3: "EAT EEST IDT MSK TRT", 3.5: "IRST", 5: "PKT",
    5.75: "NPT", 7: "ICT WIB", 8: "AWST HKT MYT PHT SGT WITA", 9: "JST KST WIT", 9.5: "ACST", 10: "AEST",
    10.5: "ACDT", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
ZONE_HOURS = {name: hours for hours, names in _NAMES.items() for name in names.split()}

_CLOCK = r"(\d:\d\d[.,\d]*(?: ?[AaPp]\.?[Mm]\b\.?)?|\d ?[AaPp][Mm]\b)"
_NAME = r"(?![AP]M\b)([A-Z]{2,5}\b|[A-Z][a-z]+/[\w/]+)"
_NAMED = re.compile(rf"{_CLOCK} ?[(\[]?{_NAME}")
_NAME_AND_OFFSET = re.compile(rf"{_CLOCK} ?\(?{_NAME} ?([+\-−][\d:]+)\)?")


def with_plain_offset(value: str) -> str:
    """GMT-5 as -5. dateutil reads it as POSIX does, for five hours east, which no export means."""
    return _NAME_AND_OFFSET.sub(lambda found: f"{found[1]} {found[3].replace('−', '-')}", value)


def without_zone_name(value: str) -> str:
    return _NAMED.sub(r"\1", value)


def unknown_zone(value: str) -> str | None:
    found = _NAMED.search(with_plain_offset(value))
    return found[2] if found and found[2] not in ZONE_HOURS else None
