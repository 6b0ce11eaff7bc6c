"""The model's graph, with three sets of variables marked and the paths between two of them."""

import itertools
from collections.abc import Iterable, Iterator

from markupsafe import Markup

from hmmteach.symbolic.claims.syntax import Variable
from hmmteach.symbolic.graph import Independence, Path
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Box, Group, Line, Point, Scene, Shape, Text, arrowhead, dot

RADIUS, STEP, LEFT = 20, 76, 92
ROWS = {"X": 46, "Y": 128}
FIRST, SECOND = state_colour(0), state_colour(1)


def graph_scene(question: Independence, N: int) -> Scene:
    nodes = [Variable(kind, n) for kind in "XY" for n in range(N + 1)]
    edges = [(x, Variable("Y", x.time)) for x in nodes[: N + 1]]
    edges += itertools.pairwise(nodes[: N + 1])
    shapes: list[Shape] = [
        Text(0, ROWS["X"], "hidden", 13, "muted", "start"),
        Text(0, ROWS["Y"], "emitted", 13, "muted", "start"),
        *_routes(question),
        *(shape for edge in edges for shape in _arrow(*edge)),
        *(_node(node, question) for node in nodes),
    ]
    return Scene(LEFT + N * STEP + RADIUS + 14, 176, shapes, described(question))


def described(question: Independence) -> str:
    if not question.paths:
        return "One of the two sets is empty, so there is no route to block."
    if path := question.open_path:
        return f"An open route: {' – '.join(map(_name, path))}. Nothing on it is known."
    blockers = {next(v for v in path if v in question.given) for path in question.paths}
    return f"Every route from S to T is blocked, at {' or '.join(map(_name, sorted(blockers)))}."


def _name(variable: Variable) -> str:
    return variable.kind + str(variable.time).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def _centre(variable: Variable) -> Point:
    return LEFT + STEP * variable.time, ROWS[variable.kind]


def _routes(question: Independence) -> Iterator[Line]:
    """The open route; or, if there is none, how far each set gets before it is stopped."""
    if path := question.open_path:
        yield Line([*map(_centre, path)], "bad", 13, 0.4)
        return
    for colour, direction in ((FIRST, 1), (SECOND, -1)):
        walked = {e for p in question.paths for e in _until_known(p[::direction], question)}
        points = [point for edge in sorted(walked) for point in (*map(_centre, edge), None)]
        yield Line(points, colour, 13, 0.3)


def _until_known(path: Path, question: Independence) -> Iterable[tuple[Variable, Variable]]:
    return itertools.takewhile(lambda edge: edge[0] not in question.given, itertools.pairwise(path))


def _arrow(start: Variable, end: Variable) -> list[Shape]:
    (x, y), (far_x, far_y) = _centre(start), _centre(end)
    dx, dy = (RADIUS + 2, 0) if y == far_y else (0, RADIUS + 2)
    tail, tip = (x + dx, y + dy), (far_x - dx, far_y - dy)
    return [Line([tail, tip], "muted", 1.3), arrowhead(tail, tip, "muted")]


def _node(variable: Variable, question: Independence) -> Group:
    roles = (
        (question.given, "known", "muted"),
        (question.first, "S", FIRST),
        (question.second, "T", SECOND),
    )
    role, colour = next(((r, c) for members, r, c in roles if variable in members), ("", None))
    x, y = _centre(variable)
    outline = dot(x, y, RADIUS, colour or "paper", colour or "muted")
    if role == "known":  # a square, so that colour is not the only sign of a block
        outline = Box(x - RADIUS, y - RADIUS, 2 * RADIUS, 2 * RADIUS, colour, radius=5)
    name = Markup("<i>{}</i><sub>{}</sub>").format(*variable)
    tag_y = y + (RADIUS + 13) * (1 if variable.kind == "Y" else -1)
    shapes: list[Shape] = [
        outline,
        Text(x, y, name, 16, "paper" if role else "ink"),
        Text(x, tag_y, role, 13, colour or "muted", bold=True),
    ]
    label = f"{variable.kind} {variable.time}, {role or 'not chosen'}"
    return Group(shapes, key=f"{variable.kind}{variable.time}", label=label)
