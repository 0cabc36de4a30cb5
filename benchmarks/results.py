from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """With no target, it is a baseline or is there for context."""

    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool:
        return (self.at_most is None or self.value <= self.at_most) and self.value >= (self.at_least or -1e9)

    def row(self) -> str:
        bounds = [
            f"{sign} {n:,g}" for sign, n in (("≤", self.at_most), ("≥", self.at_least)) if n is not None
        ]
        size = abs(self.value)
        whole = (size >= 20 and self.unit != "%") or not self.unit
        value = f"{self.value:,.{0 if whole else 1 if size >= 3 else 2}f} {self.unit}"
        return f"| {self.name} | {value} | {''.join(bounds)}{'' if self.met else ' MISSED'} |"
