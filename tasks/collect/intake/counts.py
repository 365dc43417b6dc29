"""What became of each row that was read."""

from dataclasses import dataclass, field

from p3core.records import Reject

SHOWN = 10
OUTCOMES = ("stored", "merged", "rejected", "updated", "conflicts")


@dataclass
class Counts:
    """Every row that was read is counted under exactly one of OUTCOMES."""

    stored: int = 0
    merged: int = 0  # it repeats what is stored
    rejected: int = 0
    updated: int = 0  # it corrected or completed what is stored
    conflicts: int = 0  # it disagrees with what is stored, and was overruled
    first_rejects: list[Reject] = field(default_factory=list)
    first_conflicts: list[Reject] = field(default_factory=list)

    def count(self, outcome: str, rows: int = 1) -> None:
        setattr(self, outcome, getattr(self, outcome) + rows)

    def reject(self, reject: Reject) -> None:
        self.add(Counts(rejected=1, first_rejects=[reject]))

    def conflict(self, conflict: Reject) -> None:
        self.add(Counts(conflicts=1, first_conflicts=[conflict]))

    def add(self, more: "Counts") -> None:
        for outcome in OUTCOMES:
            self.count(outcome, getattr(more, outcome))
        self.first_rejects = [*self.first_rejects, *more.first_rejects][:SHOWN]
        self.first_conflicts = [*self.first_conflicts, *more.first_conflicts][:SHOWN]

    @property
    def read(self) -> int:
        return sum(getattr(self, outcome) for outcome in OUTCOMES)
