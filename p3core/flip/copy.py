"""`copy`: the headline unchanged. The trivial baseline, which scores well on ROUGE and flips nothing."""

from p3core.flip.method import Flipper
from p3core.inference.selection import Output


class Copy(Flipper):
    kind = "copy"
    batch_size = 1000

    def write(self, requests: list[tuple[str, str]]) -> list[Output]:
        return [Output(headline) for headline, _ in requests]
