"""The independence explorer: slide a statement along the chain, or click sets of your own."""

import ipywidgets

from hmmteach.errors import InputError
from hmmteach.notation import NotationLike, using
from hmmteach.symbolic.claims.cases import meets
from hmmteach.symbolic.claims.parser import parse_line
from hmmteach.symbolic.claims.spelling import respelt_formula, spelling
from hmmteach.symbolic.claims.syntax import Claim, Indices, Variable, at_indices
from hmmteach.symbolic.proofs.propositions import PROPOSITIONS, TEMPTATIONS
from hmmteach.symbolic.prover.routes import Independence, independence_in
from hmmteach.symbolic.verdicts import decide
from hmmteach.views.blocks import Content, FoldedPart, Paragraph, Stack
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.proofs.cards import card, equation, plain_card
from hmmteach.views.proofs.claim_cards import counterexample_blocks
from hmmteach.views.proofs.graph import describe_routes, graph_scene
from hmmteach.views.widgets.panel import Canvas, Panel, Slider, row

LARGEST_N = 9
OWN = "My own sets"
STATEMENTS = {f"Proposition {number}": text for number, text in PROPOSITIONS.items()} | TEMPTATIONS


def independence(
    statement: int | str = OWN, N: int = 5, *, notation: NotationLike = None
) -> "Explorer":
    """The model's graph, with the routes that make a statement of independence true or false.

    Sliders move the statement along the chain. A click puts a variable into one of two sets, or
    makes it known.

    Parameters
    ----------
    statement : int or str, default "My own sets"
        The number of a proposition, or a name from the view's menu.
    N : int, default 5
        The last time that is drawn, which may be at most 9.
    notation : str or Notation, optional
        The book whose letters are used. By default it is the current notation.

    Returns
    -------
    Explorer
        A live view.

    Examples
    --------
    >>> from hmmteach import views
    >>> "True here" in views.independence(4).verdict.html
    True
    """
    name = f"Proposition {statement}" if isinstance(statement, int) else statement
    if name not in (OWN, *STATEMENTS):
        raise InputError(f"There is no {name!r}. Choose from: {', '.join([OWN, *STATEMENTS])}.")
    with using(notation) as book:
        smallest_N = book.shown(1)
        if N not in range(smallest_N, LARGEST_N + 1):
            raise InputError(
                f"N is {N!r}, but the explorer draws N from {smallest_N} to {LARGEST_N}."
            )
        return Explorer(name, N)


class Explorer(Panel):
    """The live view of `independence`."""

    def __init__(self, name: str, N: int) -> None:
        super().__init__()
        self.claims = {
            title: parse_line(respelt_formula(f"{text.claim} for {text.where}"))
            for title, text in STATEMENTS.items()
        }
        self.menu = ipywidgets.Dropdown(
            options=[OWN, *STATEMENTS], value=name, layout={"width": "250px"}
        )
        # The statement starts near the middle of the chain.
        first = spelling().first_symbol_time
        middle = (N + first) // 2
        self.sliders = {
            "N": Slider(respelt_formula("N"), N, first + 1, LARGEST_N, 1),
            "n": Slider(respelt_formula("n"), (N + first - 1) // 2, first, LARGEST_N, 1),
            "m": Slider(respelt_formula("m"), middle + 1, first, LARGEST_N, 1),
        }
        # The sets S and T, and the known variables. `role` is the one that a click changes.
        self.own_sets = [{Variable("Y", first)}, {Variable("Y", min(N, middle + 2))}, set()]
        self.role = ipywidgets.ToggleButtons(
            options=[("S", 0), ("T", 1), ("known", 2)], value=2, style={"button_width": "70px"}
        )
        self.picture = Canvas()
        self.verdict = Canvas(announce=True)
        self.children = [
            row(self.menu, *self.sliders.values()),
            row(ipywidgets.Label("Click a variable to put it in, or take it out of:"), self.role),
            self.problem,
            self.picture,
            self.verdict,
        ]
        self.picture.on_click(self.click)
        self.watch(self._redraw, self.menu, *self.sliders.values())
        self._redraw()

    @property
    def N(self) -> int:
        return int(self.sliders["N"].value)

    @property
    def statement(self) -> Claim | None:
        """The statement that is chosen in the menu. None stands for the user's own sets."""
        return self.claims.get(self.menu.value)

    @property
    def indices(self) -> Indices:
        """The sliders' values, for the letters that the chosen statement has."""
        letters = self.statement.letters if self.statement else []
        used = [slider for slider in self.sliders.values() if slider.label in letters]
        return {slider.label: min(slider.value, slider.max) for slider in used}

    @property
    def question(self) -> Independence:
        """The three sets that are on show."""
        if self.statement:
            return independence_in(self.statement, self.indices)
        drawn = [frozenset(v for v in variables if v.time <= self.N) for variables in self.own_sets]
        return Independence(*drawn)

    def click(self, key: str) -> None:
        """Put the variable with this key, such as "X2", into the chosen set, or take it out."""
        with self.reporting():
            variable = Variable(key[0], int(key[1:]))
            shown = self.question
            sets = (shown.first, shown.second, shown.given)
            # The sets on show become the user's own. A variable is in at most one of them.
            self.own_sets = [set(variables - {variable}) for variables in sets]
            if variable not in sets[self.role.value]:
                self.own_sets[self.role.value].add(variable)
            self.menu.value = OWN
            self._redraw()

    def still(self) -> Scene:
        with using(self.notation):
            return graph_scene(self.question, self.N)

    def blocks(self) -> Content:
        return Stack(self.still(), self.verdict.content)

    def _redraw(self) -> None:
        """Fit the sliders to the statement, and show its picture and its verdict."""
        # A statement about time n + 1 has a condition such as "0 <= n <= N-1".
        uses_next_time = self.statement is not None and "N-1" in STATEMENTS[self.menu.value].where
        self.sliders["n"].max = self.N - 1 if uses_next_time else self.N
        self.sliders["m"].max = self.N
        for slider in (self.sliders["n"], self.sliders["m"]):
            slider.layout.display = None if slider.label in self.indices else "none"
        self.picture.show(self.still())
        with using(self.notation):
            self.verdict.show(self._verdict_card())

    def _verdict_card(self) -> Content:
        """Whether the sets on show are independent, and why."""
        question = self.question
        in_general: Content = ""
        if self.statement:
            verdict = decide(at_indices(self.statement, self.indices))
            outcome = "True here" if verdict.holds else "False here"
            words = "The statement in general:"
            if not meets(self.statement.where, self.indices):
                words = f"These values are out of range. {words}"
            in_general = Stack(Paragraph(words), equation(self.statement))
        elif question.routes:
            verdict = decide(question.claim)
            outcome = "Independent in every model" if verdict.holds else "Not independent"
        else:
            return plain_card(Paragraph("Put at least one variable in S, and one in T."))

        evidence: Content = ""
        if verdict.counterexample:
            evidence = FoldedPart(
                "A model in which it fails", counterexample_blocks(verdict.counterexample)
            )
        headline = f"{outcome}. {describe_routes(question)}"
        return card(verdict.holds, headline, equation(verdict.claim), evidence, in_general)
