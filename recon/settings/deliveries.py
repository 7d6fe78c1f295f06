"""[deliveries]: how the shipper's own records are written."""

from pydantic import Field

from recon.settings.section import Section


class DeliverySettings(Section):
    columns: dict[str, str] = Field(default_factory=dict)  # our column's name to the header in the files
