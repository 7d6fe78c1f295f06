"""How invoices differ from one country to the next."""

from typing import NamedTuple


class Country(NamedTuple):
    language: str
    currency: str
    sign: str
    separators: tuple[str, ...]  # each is the thousands mark, then the decimal mark
    dates: tuple[str, ...]  # d and m are numbers, y and yy the year, month and mon its name
    taxes: tuple[str, str]  # two rates in percent, the usual one first
    trades: tuple[str, ...]  # what follows a carrier's own name
    towns: tuple[str, ...]
    street: str
    phone: str


_ISO = "{y}-{m:02}-{d:02}"
_SLASHED = ("{d:02}/{m:02}/{y}", "{d:02}/{m:02}/{yy}", "{d} {month} {y}", _ISO)
_DOTTED = ("{d:02}.{m:02}.{y}", "{d:02}.{m:02}.{yy}", "{d}. {month} {y}", "{d}.{m}.{y}", _ISO)

COUNTRIES = {
    "US": Country(
        "en", "USD", "$", (",.",),
        ("{m:02}/{d:02}/{y}", "{m}/{d}/{yy}", "{mon} {d}, {y}", "{month} {d}, {y}", "{d:02}-{mon}-{yy}", _ISO),
        ("6.25", "2"), ("Freight Lines", "Trucking, Inc.", "Express LLC", "Motor Freight", "Parcel Co."),
        ("Dayton, OH 45402", "Reno, NV 89501", "Newark, NJ 07102", "Tulsa, OK 74103", "Saint Paul, MN 55101"),
        "{} Commerce Drive", "(614) 555-01{}",
    ),
    "CA": Country(
        "en", "CAD", "$", (",.",), (_ISO, "{mon} {d}, {y}", "{d:02}{mon}{y}"),
        ("5", "9.975"), ("Transport Ltd.", "Cartage Inc."),
        ("Laval QC H7L 4S3", "Barrie ON L4M 3B1", "Regina SK S4P 3Y2"), "{} Industrial Blvd", "514-555-01{}",
    ),
    "GB": Country(
        "en", "GBP", "£", (",.",), (*_SLASHED, "{d} {mon} {yy}"), ("20", "5"), ("Haulage Ltd", "Distribution plc"),
        ("Leeds LS1 4AP", "Derby DE1 3AH", "Luton LU1 2TL"), "Unit {}, Canal Road", "0113 496 00{}",
    ),
    "DE": Country(
        "de", "EUR", "€", (".,",), _DOTTED, ("19", "7"), ("Spedition GmbH", "Logistik GmbH & Co. KG"),
        ("34117 Kassel", "04109 Leipzig", "50667 Köln", "89073 Ulm"), "Hafenstraße {}", "+49 69 90009 1{}",
    ),
    "CH": Country(
        "de", "CHF", "CHF", ("'.", "’."), _DOTTED, ("8.1", "2.6"), ("Transporte AG",),
        ("4051 Basel", "8005 Zürich", "6003 Luzern"), "Werkweg {}", "+41 44 000 00 {}",
    ),
    "FR": Country(
        "fr", "EUR", "€", (" ,", "\u00a0,", ".,"), _SLASHED, ("20", "5.5"), ("Transports SAS", "Messagerie SARL"),
        ("69007 Lyon", "59000 Lille", "45000 Orléans", "06000 Nice"), "{} rue des Docks", "01 99 00 12 {}",
    ),
    "ES": Country(
        "es", "EUR", "€", (".,",), (*_SLASHED[:2], "{d} de {month} de {y}", "{d:02}-{m:02}-{y}"),
        ("21", "10"), ("Transportes S.L.", "Logística S.A."),
        ("50001 Zaragoza", "08040 Barcelona", "29004 Málaga"), "Calle del Puerto, {}", "+34 910 000 0{}",
    ),
    "NL": Country(
        "nl", "EUR", "€", (".,",), ("{d:02}-{m:02}-{y}", "{d}-{m}-{y}", "{d} {month} {y}"),
        ("21", "9"), ("Transport B.V.", "Expeditie N.V."),
        ("5928 LX Venlo", "8011 NB Zwolle", "4811 DJ Breda"), "Havenweg {}", "+31 20 000 00{}",
    ),
}  # fmt: skip
