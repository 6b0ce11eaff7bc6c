"""The picture of the model's graph, with the routes between two sets of variables."""

import itertools

from markupsafe import Markup

from hmmteach.notation import get_notation
from hmmteach.notation.inline import as_text
from hmmteach.symbolic.claims.spelling import spelling
from hmmteach.symbolic.claims.syntax import Variable
from hmmteach.symbolic.prover.routes import Independence, Route
from hmmteach.views.drawing.arrows import arrow, curve
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Box, Group, Line, Point, Scene, Shape, Text, dot

RADIUS = 20
ROUTE_WIDTH = 13
COLUMN_WIDTH = 76
FIRST_COLUMN_X = 92
ROW_Y = {"X": 46, "Y": 128}
S_COLOUR = state_colour(0)
T_COLOUR = state_colour(1)


def graph_scene(question: Independence, N: int) -> Scene:
    """The graph up to time N, with the question's three sets and its routes marked."""
    times = range(spelling().first_symbol_time, N + 1)
    states = [Variable("X", n) for n in times]
    symbols = [Variable("Y", n) for n in times]
    shapes: list[Shape] = [
        Text(0, ROW_Y["X"], "hidden", 13, "muted", "start"),
        Text(0, ROW_Y["Y"], "emitted", 13, "muted", "start"),
        *_route_lines(question),
    ]
    for parent, child in (*zip(states, symbols, strict=True), *itertools.pairwise(states)):
        shapes += _arrow_between(parent, child)
    shapes += [_node(variable, question) for variable in states + symbols]
    last_x, _ = _centre(states[-1])
    return Scene(last_x + RADIUS + 14, 176, shapes, describe_routes(question))


def describe_routes(question: Independence) -> str:
    """A sentence that gives an open route, or says where all the routes are blocked."""
    if not question.routes:
        return "One of the two sets is empty, so there is no route to block."
    if route := question.open_route:
        return f"An open route: {' – '.join(map(_plain_name, route))}. Nothing on it is known."
    blockers = {_up_to_first_known(route, question)[-1] for route in question.routes}
    return (
        f"Every route from S to T is blocked, at {' or '.join(map(_plain_name, sorted(blockers)))}."
    )


def _up_to_first_known(route: Route, question: Independence) -> Route:
    """The start of a blocked route, as far as the first known variable on it."""
    position = next(k for k, variable in enumerate(route) if variable in question.given)
    return route[: position + 1]


def _plain_name(variable: Variable) -> str:
    return as_text(_styled_name(variable))


def _styled_name(variable: Variable) -> Markup:
    return get_notation().html(variable.kind) + Markup("<sub>{}</sub>").format(variable.time)


def _centre(variable: Variable) -> Point:
    column = variable.time - spelling().first_symbol_time
    return FIRST_COLUMN_X + COLUMN_WIDTH * column, ROW_Y[variable.kind]


def _route_lines(question: Independence) -> list[Line]:
    """The open route; or, if there is none, how far each set gets before it is blocked."""
    if route := question.open_route:
        return [Line([_centre(variable) for variable in route], "bad", ROUTE_WIDTH, opacity=0.4)]
    from_S = question.routes
    from_T = [route[::-1] for route in from_S]
    return [
        _blocked_routes_line(from_S, question, S_COLOUR),
        _blocked_routes_line(from_T, question, T_COLOUR),
    ]


def _blocked_routes_line(routes: list[Route], question: Independence, colour: str) -> Line:
    """One line over every edge that these routes take before they are blocked."""
    edges: set[tuple[Variable, Variable]] = set()
    for route in routes:
        edges.update(itertools.pairwise(_up_to_first_known(route, question)))
    points: list[Point | None] = []
    for start, end in sorted(edges):
        points += [_centre(start), _centre(end), None]  # None breaks the line
    return Line(points, colour, ROUTE_WIDTH, opacity=0.3)


def _arrow_between(start: Variable, end: Variable) -> list[Shape]:
    tail, tip = complex(*_centre(start)), complex(*_centre(end))
    return arrow(curve(tail, tip, clear=(RADIUS + 2, RADIUS + 2)))


def _node(variable: Variable, question: Independence) -> Group:
    """One variable, which can be clicked, with the name of the set that it is in."""
    x, y = _centre(variable)
    if variable in question.given:  # a square, so that colour is not the only sign of a block
        role, colour = "known", "muted"
        outline = Box(x - RADIUS, y - RADIUS, 2 * RADIUS, 2 * RADIUS, colour, radius=5)
    elif variable in question.first:
        role, colour = "S", S_COLOUR
        outline = dot(x, y, RADIUS, colour, colour)
    elif variable in question.second:
        role, colour = "T", T_COLOUR
        outline = dot(x, y, RADIUS, colour, colour)
    else:
        role, colour = "", "muted"
        outline = dot(x, y, RADIUS, "paper", colour)
    role_y = y + RADIUS + 13 if variable.kind == "Y" else y - RADIUS - 13
    shapes: list[Shape] = [
        outline,
        Text(x, y, _styled_name(variable), 16, "paper" if role else "ink"),
        Text(x, role_y, role, 13, colour, bold=True),
    ]
    label = f"{spelling().kinds[variable.kind]} {variable.time}, {role or 'not chosen'}"
    return Group(shapes, key=f"{variable.kind}{variable.time}", label=label)
