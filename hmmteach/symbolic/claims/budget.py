"""Limits on work. They count steps and not seconds, so a verdict is the same on every machine."""


class TooHard(Exception):
    """A method has reached its limit, and so shows nothing either way."""


class Budget:
    """A number of steps that may still be spent. A step takes about a microsecond.

    What is spent also counts against the `parent` budget, if there is one.
    """

    def __init__(self, steps: int, parent: "Budget | None" = None) -> None:
        self.steps_left = steps
        self.parent = parent

    def spend(self, steps: int) -> None:
        """Count these steps, and raise TooHard if the budget is used up."""
        self.steps_left -= steps
        if self.parent:
            self.parent.spend(steps)
        if self.steps_left < 0:
            raise TooHard
