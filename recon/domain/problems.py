"""What is wrong with a user's file, said so that they can mend it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Problem:
    file: str
    line: int | None
    cause: str
    mend: str = ""
    stops_run: bool = True  # False for a problem that holds up only its own shipment, or nothing

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.cause.rstrip('.')}." + (f" {self.mend}" if self.mend else "")


class ReconError(Exception):
    """A failure with a message for the user, shown without a traceback."""


class BadInput(ReconError):
    """Settings, contracts or records on which nothing may be decided."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class Refused(ReconError):
    """A request that the rules don't allow. Nothing was changed."""
