"""Teaches numba a value that holds a block of neighbouring states, one in each lane.

Tables are float arrays [plane, row, state]. A kernel loads a block from one, combines blocks with
`*` and `+` as its format defines them, and stores the result. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    NativeValue,
    intrinsic,
    lower_builtin,
    models,
    register_model,
    type_callable,
    unbox,
)

from hmmteach.core.compiled.formats import FORMATS, Held
from hmmteach.core.compiled.simd import Vector


class Form:
    """What a kernel is specialised for: its first argument, of which only the type matters."""

    def __init__(self, format_name: str, width: int, single: bool) -> None:
        self.name = f"{format_name}{width}{'single' if single else 'blocks'}"
        self._numba_type_ = _FormType(self.name, format_name, width, single)


class _FormType(types.Opaque):
    def __init__(self, name: str, format_name: str, width: int, single: bool) -> None:
        self.format_name, self.width, self.single = format_name, width, single
        super().__init__(name)


class Lanes(types.Type):
    def __init__(self, format_name: str, width: int) -> None:
        self.format_name, self.width = format_name, width
        super().__init__(f"{format_name} × {width}")


form_of = cache(Form)
register_model(_FormType)(models.OpaqueModel)
unbox(_FormType)(lambda _, form, __: NativeValue(form))


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        vector = ir.VectorType(ir.DoubleType(), lanes.width)
        super().__init__(manager, lanes, ir.ArrayType(vector, FORMATS[lanes.format_name].planes))


def _unpack(builder: Any, value: Any) -> Held:
    return [Vector(builder, plane) for plane in cgutils.unpack_tuple(builder, value)]


def _pack(builder: Any, held: Held) -> Any:
    return cgutils.pack_array(builder, [plane.value for plane in held])


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Where table[plane, row, state] is, for each plane. The arguments are the same for all."""
    kind, table_type, row_type, state_type = signature.args
    table = context.make_array(table_type)(context, builder, arguments[1])
    row = context.cast(builder, arguments[2], row_type, types.intp)
    state = context.cast(builder, arguments[3], state_type, types.intp)
    return [
        cgutils.get_item_pointer(context, builder, table_type, table, [row.type(plane), row, state])
        for plane in range(FORMATS[kind.format_name].planes)
    ]


def _block_at(builder: Any, address: Any, width: int) -> Any:
    return builder.bitcast(address, ir.VectorType(ir.DoubleType(), width).as_pointer())


@intrinsic
def load(_: Any, form: Any, table: Any, row: Any, state: Any) -> Any:
    """The block that starts at table[:, row, state]."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments)
        planes = [builder.load(_block_at(builder, at, form.width), align=8) for at in addresses]
        return cgutils.pack_array(builder, planes)

    return Lanes(form.format_name, form.width)(form, table, row, state), write


@intrinsic
def spread(_: Any, form: Any, table: Any, row: Any, state: Any) -> Any:
    """table[:, row, state] in every lane."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        scalars = map(builder.load, _addresses(context, builder, signature, arguments))
        return _pack(builder, [Vector.repeating(builder, x, form.width) for x in scalars])

    return Lanes(form.format_name, form.width)(form, table, row, state), write


@intrinsic
def store(_: Any, x: Any, table: Any, row: Any, state: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        addresses = _addresses(context, builder, signature, arguments)
        for plane, at in zip(_unpack(builder, arguments[0]), addresses, strict=True):
            builder.store(plane.value, _block_at(builder, at, x.width), align=8)

    return types.void(x, table, row, state), write


@intrinsic
def tally(_: Any, x: Any, table: Any, row: Any, state: Any) -> Any:
    """Add a block, as plain floats, to the first plane of a table."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        at = _block_at(builder, _addresses(context, builder, signature, arguments)[0], x.width)
        plain = FORMATS[x.format_name].release(_unpack(builder, arguments[0]))
        builder.store((plain + Vector(builder, builder.load(at, align=8))).value, at, align=8)

    return types.void(x, table, row, state), write


def _constant(name: str) -> Any:
    def typer(_: Any, form: Any) -> Any:
        return types.intp(form), lambda context, *_: context.get_constant(
            types.intp, int(getattr(form, name))
        )

    return intrinsic(typer)


def _unary(operation: Callable[[Any, Held], Held]) -> Any:
    def typer(_: Any, x: Any) -> Any:
        def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return _pack(builder, operation(FORMATS[x.format_name], _unpack(builder, arguments[0])))

        return x(x), write

    return intrinsic(typer)


def _binary(symbol: Any, operation: Callable[[Any, Held, Held], Held]) -> None:
    def typer(x: Any, y: Any) -> Any:
        return x if isinstance(x, Lanes) and x == y else None

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        x, y = (_unpack(builder, argument) for argument in arguments)
        return _pack(builder, operation(FORMATS[signature.return_type.format_name], x, y))

    type_callable(symbol)(lambda _: typer)
    lower_builtin(symbol, Lanes, Lanes)(write)


def _comparison(comparison: str) -> Any:
    """A function of a block and a float, which sets a bit for each lane where it holds."""

    def typer(_: Any, x: Any, limit: Any) -> Any:
        def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            limits = Vector.repeating(builder, arguments[1], x.width)
            return _unpack(builder, arguments[0])[0].bits_where(comparison, limits)

        return types.int64(x, types.float64), write

    return intrinsic(typer)


def _total(format: Any, x: Held) -> Held:
    width = x[0].width
    for level in range(width.bit_length() - 1):
        partners = [lane ^ (width >> (level + 1)) for lane in range(width)]
        x = format.plus(x, [plane.shuffled(partners) for plane in x])
    return x


width_of, is_single = _constant("width"), _constant("single")
below, above = _comparison("<"), _comparison(">")
total = _unary(_total)  # the sum of the lanes, in every lane
reciprocal = _unary(lambda format, x: format.reciprocal(x))
times_top = _unary(lambda format, x: format.times_top(x))
tidy = _unary(lambda format, x: format.tidy(x))
released = _unary(lambda format, x: [format.release(x), *x[1:]])  # plain floats in the first plane
_binary(operator.mul, lambda format, x, y: format.times(x, y))
_binary(operator.add, lambda format, x, y: format.plus(x, y))
