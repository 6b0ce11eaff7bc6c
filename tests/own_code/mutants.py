"""Every program that is one small edit away from another. It knows nothing of HMMs."""

import ast
import copy
import warnings

OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.MatMult)
COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
ALIKE = (("sum", "max", "min"), ("argmax", "argmin", "max"), ("zeros", "ones"), ("log", "log2"))


def mutants(source):
    """A dictionary from each mutant's source to its edit, in words."""
    tree, found = ast.parse(source), {}
    nodes = list(ast.walk(tree))
    variables = {node.arg for node in nodes if isinstance(node, ast.arg)}
    variables |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    for parent in nodes:
        for field, value in ast.iter_fields(parent):
            for changed, edit in _edits(value, sorted(variables)):
                setattr(parent, field, changed)
                found.setdefault(ast.unparse(tree), edit)
            setattr(parent, field, value)
    original = ast.unparse(tree)
    return {text: edit for text, edit in found.items() if text != original and _parses(text)}


def _parses(text):
    try:
        with warnings.catch_warnings(action="ignore"):
            return bool(compile(text, "<mutant>", "exec"))
    except SyntaxError:
        return False


def _edits(value, variables):
    if isinstance(value, ast.expr):
        for text in _expressions(value, variables):
            if _parses(text):
                yield ast.parse(text, mode="eval").body, f"{ast.unparse(value)} → {text}"
    elif isinstance(value, list):
        for n, item in enumerate(value):
            before, after = value[:n], value[n + 1 :]
            for changed, edit in _edits(item, variables):
                yield [*before, changed, *after], edit
            if isinstance(item, ast.stmt):
                yield from _statements(before, item, after)


def _statements(before, node, after):
    line = ast.unparse(node).splitlines()[0]
    yield [*before, ast.Pass(), *after], f"without {line}"
    if after:
        yield [*before, after[0], node, *after[1:]], f"later: {line}"
    if isinstance(node, ast.AugAssign):
        plain = ast.Assign([node.target], node.value, lineno=0)
        yield [*before, plain, *after], f"= in {line}"
    if isinstance(node, ast.Assign):
        adding = ast.AugAssign(node.targets[0], ast.Add(), node.value)
        yield [*before, adding, *after], f"+= in {line}"
    if isinstance(node, ast.For | ast.While | ast.If):
        if after:
            yield [*before, _with(node, body=[*node.body, after[0]]), *after[1:]], f"into {line}"
        if len(node.body) > 1:
            yield [*before, _with(node, body=node.body[:-1]), node.body[-1], *after], f"out {line}"


def _with(node, **fields):
    node = copy.copy(node)
    vars(node).update(fields)
    return node


def _expressions(node, variables):
    """The texts that may replace an expression."""
    text = ast.unparse(node)
    if isinstance(node, ast.Name) and node.id in variables:
        yield from variables
        yield from (f"{text} + 1", f"{text} - 1", f"{text}.T", "0", "1", "-1")
        yield f"np.maximum({text}, 1e-12)"
    if isinstance(node, ast.Name | ast.Attribute):
        stem, dot, word = text.rpartition(".")
        yield from (stem + dot + other for words in ALIKE if word in words for other in words)
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        yield from (str(node.value + 1), str(node.value - 1))
    if text in ("-math.inf", "-np.inf"):
        yield from ("0", "-100")
    if isinstance(node, ast.BinOp):
        yield from (ast.unparse(_with(node, op=operator())) for operator in OPERATORS)
        yield from map(ast.unparse, (node.left, node.right))
        yield ast.unparse(_with(node, left=node.right, right=node.left))
        yield f"np.round({text}, 6)"
    if isinstance(node, ast.Compare):
        yield from (ast.unparse(_with(node, ops=[other()])) for other in COMPARISONS)
    if isinstance(node, ast.Tuple):
        yield ast.unparse(_with(node, elts=node.elts[::-1]))
    if isinstance(node, ast.Subscript):
        yield from (ast.unparse(node.value), "1")
        yield f"{ast.unparse(node.value)}({ast.unparse(node.slice)})"
    if isinstance(node, ast.Call):
        yield from map(ast.unparse, node.args)
        yield ast.unparse(_with(node, args=node.args[::-1]))
        yield ast.unparse(_with(node, keywords=[]))
        yield from (ast.unparse(_with(node, args=[k.value], keywords=[])) for k in node.keywords)
        if node.args and isinstance(node.args[0], ast.Tuple):
            yield ast.unparse(_with(node, args=node.args[0].elts))
        if text.startswith("len("):
            yield from ("2", "3", f"min({text}, 3)")
