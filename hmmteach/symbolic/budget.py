"""Limits on work. They count steps, so that no verdict depends on the speed of the machine."""


class TooHard(Exception):
    """A method has reached its limit, and so shows nothing either way."""


class Budget:
    """A step is about a microsecond. What is spent also counts against the `whole`, if any."""

    def __init__(self, steps: int, whole: "Budget | None" = None) -> None:
        self.left, self.whole = steps, whole

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.whole:
            self.whole.spend(steps)
        if self.left < 0:
            raise TooHard
