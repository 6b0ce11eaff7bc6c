"""Teaches numba a new type of value: a *block* of neighbouring states, one in each lane.

A kernel combines blocks with `*`, `/` and `+`, which mean whatever their format says. It loads
them from tables, which are C-ordered float arrays [plane, row, state]. Nothing checks bounds.

A function marked `@primitive` runs while a kernel is compiled, and is given the *types* of its
arguments. It returns their signature, written `result_type(argument_types)`, and a function that
writes the LLVM instructions.
"""

import math
import operator
from collections.abc import Callable
from functools import cache, reduce
from typing import Any, TypeAlias, cast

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

from hmmteach.core import TIE_TOLERANCE
from hmmteach.fast.compiled.formats import FORMATS, Planes
from hmmteach.fast.compiled.vector import Vector

# LLVM handles a vector well only if its lanes number a power of two. So a block is a list of
# *parts* of such a width: a block of 12 states is three parts of 4.
Block: TypeAlias = list[Planes]


class Specialisation:
    """What a kernel is compiled for: a format, a width of block, and one block or several.

    It is every kernel's first argument, `spec`. Only its numba type matters.
    """

    def __init__(self, format_name: str, width: int, is_single: bool) -> None:
        self.name = f"{format_name}{width}{'single' if is_single else 'blocks'}"
        self._numba_type_ = SpecialisationType(self.name, BlockType(format_name, width), is_single)


specialisation = cache(Specialisation)


class SpecialisationType(types.Opaque):
    """The numba type of a `Specialisation`."""

    def __init__(self, name: str, block: "BlockType", is_single: bool) -> None:
        self.block = block
        self.is_single = is_single
        super().__init__(name)


class BlockType(types.Type):
    """The numba type of a block."""

    def __init__(self, format_name: str, width: int) -> None:
        self.format_name = format_name
        self.width = width
        self.part_width = math.gcd(width, 32)
        self.parts = width // self.part_width
        super().__init__(f"{format_name} × {width}")

    @property
    def format(self) -> Any:
        return FORMATS[self.format_name]


register_model(SpecialisationType)(models.OpaqueModel)
unbox(SpecialisationType)(lambda _, spec, __: NativeValue(spec))


@register_model(BlockType)
class _BlockModel(models.PrimitiveModel):
    """Tells numba that a block is an LLVM array [part][plane] of vectors."""

    def __init__(self, manager: Any, block: BlockType) -> None:
        plane = ir.VectorType(ir.DoubleType(), block.part_width)
        part = ir.ArrayType(plane, block.format.planes)
        whole = ir.ArrayType(part, block.parts)
        super().__init__(manager, block, whole)  # type: ignore[no-untyped-call]


def _unpack(builder: Any, value: Any) -> Block:
    """The vectors inside the LLVM value of a block."""
    parts = [cgutils.unpack_tuple(builder, part) for part in cgutils.unpack_tuple(builder, value)]
    return [[Vector(builder, plane) for plane in part] for part in parts]


def _pack(builder: Any, block: Block) -> Any:
    """The LLVM value of a block, from its vectors."""
    parts = [cgutils.pack_array(builder, [plane.value for plane in part]) for part in block]
    return cgutils.pack_array(builder, parts)


def primitive(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function that kernels can call. This is numba's `intrinsic`, with a type for mypy."""
    return cast(Callable[..., Any], intrinsic(typer))


# What a kernel may ask about its specialisation. Each answer is a constant, so the compiler drops
# the branch that is not taken.


def _constant(numba_type: Any, value_for: Callable[[Any], object]) -> Any:
    """A primitive whose result is `value_for(spec)`."""

    def typer(_: Any, spec: Any) -> Any:
        value = value_for(spec)
        return numba_type(spec), lambda context, *_: context.get_constant(numba_type, value)

    return primitive(typer)


width_of = _constant(types.intp, lambda spec: spec.block.width)
is_single = _constant(types.boolean, lambda spec: spec.is_single)
is_scaled = _constant(types.boolean, lambda spec: spec.block.format_name == "scaled")


# Arithmetic on blocks.


def _on_each_part(operation: Callable[..., Any]) -> Any:
    """A code writer that applies `operation(format, *operands)` to each part of its blocks.

    A float among the arguments fills every lane. The operation returns either the planes of a
    part of the result, or a bit for each lane.
    """

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        all_types = (signature.return_type, *signature.args)
        block_type = next(each for each in all_types if isinstance(each, BlockType))
        operands = []
        for argument_type, value in zip(signature.args, arguments, strict=True):
            if isinstance(argument_type, BlockType):
                operands.append(_unpack(builder, value))
            elif not isinstance(argument_type, SpecialisationType):
                part = [Vector.repeating(builder, value, block_type.part_width)]
                operands.append([part] * block_type.parts)
        results = [operation(block_type.format, *parts) for parts in zip(*operands, strict=True)]
        if signature.return_type is block_type:
            return _pack(builder, results)
        return _joined_bits(builder, results, block_type.part_width)

    return write


def _joined_bits(builder: Any, parts: list[Any], part_width: int) -> Any:
    """One integer with the bits of all the parts, those of the first part lowest."""
    shifted = [builder.shl(bits, bits.type(k * part_width)) for k, bits in enumerate(parts)]
    return reduce(builder.or_, shifted)


def _define_operator(symbol: Any, operation: Callable[[Any, Planes, Planes], Planes]) -> None:
    """Give an operator such as `*` its meaning for two blocks of the same type."""

    def result_type(x: Any, y: Any) -> Any:
        return x if isinstance(x, BlockType) and x == y else None

    type_callable(symbol)(lambda _: result_type)
    lower_builtin(symbol, BlockType, BlockType)(_on_each_part(operation))


_define_operator(operator.mul, lambda format, x, y: format.times(x, y))
_define_operator(operator.truediv, lambda format, x, y: format.over(x, y))
_define_operator(operator.add, lambda format, x, y: format.plus(x, y))


@primitive
def times_top(_: Any, x: Any) -> Any:
    """The block x · TOP."""
    return x(x), _on_each_part(lambda format, x: format.times_top(x))


@primitive
def over_top(_: Any, x: Any) -> Any:
    """The block x / TOP."""
    return x(x), _on_each_part(lambda format, x: format.over_top(x))


@primitive
def renormalised(_: Any, x: Any) -> Any:
    """The same block in its format's standard form."""
    return x(x), _on_each_part(lambda format, x: format.renormalised(x))


@primitive
def larger(_: Any, x: Any, y: Any) -> Any:
    """The larger of two blocks of plain floats or logarithms, in each lane."""
    return x(x, y), _on_each_part(lambda _, x, y: list(map(Vector.maximum, x, y)))


@primitive
def raised(_: Any, x: Any, floor: Any) -> Any:
    """The block x, with scaled entries below the floor raised to it."""
    return x(x, types.float64), _on_each_part(lambda format, x, floor: format.raised(x, floor[0]))


@primitive
def below(_: Any, x: Any, limit: Any) -> Any:
    """A bit for each lane of plain floats in which x < limit."""
    write = _on_each_part(lambda _, x, limit: x[0].bits_where("<", limit[0]))
    return types.int64(x, types.float64), write


@primitive
def above(_: Any, x: Any, limit: Any) -> Any:
    """A bit for each lane of plain floats in which x > limit."""
    write = _on_each_part(lambda _, x, limit: x[0].bits_where(">", limit[0]))
    return types.int64(x, types.float64), write


@primitive
def vanishes(_: Any, x: Any) -> Any:
    """A bit for each lane in which x is too small to divide by."""
    return types.int64(x), _on_each_part(lambda format, x: format.vanishes(x))


@primitive
def reaches(_: Any, term: Any, b: Any, best: Any) -> Any:
    """A bit for each lane of logarithms in which term · b ties with the best, or beats it."""

    def bits(_: Any, term: Planes, b: Planes, best: Planes) -> Any:
        magnitude = best[0].maximum(best[0] * -1)
        slack = (magnitude + 1) * TIE_TOLERANCE
        return term[0].bits_where(">=", best[0] - b[0] - slack)

    return types.int64(term, b, best), _on_each_part(bits)


@primitive
def from_log(_: Any, spec: Any, x: Any, offset: Any) -> Any:
    """The block exp(x − offset) in the format of `spec`, from two blocks of logarithms."""
    write = _on_each_part(lambda format, x, offset: format.from_log(x[0] - offset[0]))
    return spec.block(spec, x, offset), write


@primitive
def parabola(_: Any, x: Any, centre: Any, scale: Any, height: Any) -> Any:
    """The block height − (scale · (x − centre))² in plain arithmetic, or 0 where x is NaN."""

    def value(_: Any, x: Planes, centre: Planes, scale: Planes, height: Planes) -> Planes:
        z = (x[0] - centre[0]) * scale[0]
        return [x[0].where("==", x[0], z * (z * -1) + height[0], 0)]  # only NaN differs from itself

    return x(x, centre, scale, height), _on_each_part(value)


@primitive
def total(_: Any, x: Any) -> Any:
    """A block with the sum of all the lanes of x in every lane."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = reduce(x.format.plus, _unpack(builder, arguments[0]))
        while sums[0].width > 1:
            first_halves, second_halves = zip(*[plane.halves() for plane in sums], strict=True)
            sums = x.format.plus(first_halves, second_halves)
        part = [plane.shuffled([0] * x.part_width) for plane in sums]
        return _pack(builder, [part] * x.parts)

    return x(x), write


@primitive
def log_likelihood(_: Any, x: Any) -> Any:
    """The float ln L, from a block that has L in its first lane."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first_part = _unpack(builder, arguments[0])[0]
        first_lane = [plane.shuffled([0]) for plane in first_part]
        return x.format.log_likelihood(first_lane).lane(0)

    return types.float64(x), write


@primitive
def lowest_bit(_: Any, bits: Any) -> Any:
    """The index of the lowest bit that is set: 2 for 0b1100."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), write


# Moving blocks between tables and a kernel. Each primitive ends in the arguments table, row, state.


class _Place:
    """The addresses in memory of the block that starts at table[:, row, state]."""

    def __init__(
        self, block: BlockType, context: Any, builder: Any, signature: Any, arguments: Any
    ) -> None:
        self.block = block
        self.context = context
        self.builder = builder
        self.table_type, row_type, state_type = signature.args[-3:]
        table, row, state = arguments[-3:]
        self.table = context.make_array(self.table_type)(context, builder, table)
        self.row = context.cast(builder, row, row_type, types.intp)
        self.state = context.cast(builder, state, state_type, types.intp)

    def entry(self, plane: int, down: int = 0, along: int = 0) -> Any:
        """The address of table[plane, row + down, state + along]."""
        row = self.builder.add(self.row, cgutils.intp_t(down))
        state = self.builder.add(self.state, cgutils.intp_t(along))
        indices = [cgutils.intp_t(plane), row, state]
        return cgutils.get_item_pointer(
            self.context, self.builder, self.table_type, self.table, indices
        )

    def vector(self, plane: int, part: int) -> Any:
        """The address of one plane of one part of the block."""
        pointer_type = ir.VectorType(ir.DoubleType(), self.block.part_width).as_pointer()
        first_entry = self.entry(plane, along=part * self.block.part_width)
        return self.builder.bitcast(first_entry, pointer_type)

    def load(self, plane: int, part: int) -> Vector:
        return Vector(self.builder, self.builder.load(self.vector(plane, part), align=8))

    def store(self, x: Vector, plane: int, part: int) -> None:
        self.builder.store(x.value, self.vector(plane, part), align=8)

    def left_in_row(self, part: int) -> Any:
        """How many entries the row has from the start of this part onwards."""
        row_length = self.builder.extract_value(self.table.shape, 2)
        start = self.builder.add(self.state, cgutils.intp_t(part * self.block.part_width))
        return self.builder.sub(row_length, start)


def _loader(spec: Any, place_types: tuple[Any, ...], read: Callable[..., Vector]) -> Any:
    """What a primitive returns if it makes a block from `read(place, plane, part)`."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = _Place(spec.block, context, builder, signature, arguments)
        planes = range(spec.block.format.planes)
        block = [[read(place, plane, part) for plane in planes] for part in range(spec.block.parts)]
        return _pack(builder, block)

    return spec.block(spec, *place_types), write


def _storer(x: Any, place_types: tuple[Any, ...], put: Callable[..., None]) -> Any:
    """What a primitive returns if it calls `put(place, part, planes)` for each part of x."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        place = _Place(x, context, builder, signature, arguments)
        for part, planes in enumerate(_unpack(builder, arguments[0])):
            put(place, part, planes)

    return types.void(x, *place_types), write


@primitive
def load(_: Any, spec: Any, table: Any, row: Any, state: Any) -> Any:
    """The block that starts at table[:, row, state]."""
    return _loader(spec, (table, row, state), _Place.load)


@primitive
def broadcast(_: Any, spec: Any, table: Any, row: Any, state: Any) -> Any:
    """A block with the one entry table[:, row, state] in every lane."""

    def read(place: _Place, plane: int, part: int) -> Vector:
        entry = place.builder.load(place.entry(plane))
        return Vector.repeating(place.builder, entry, spec.block.part_width)

    return _loader(spec, (table, row, state), read)


@primitive
def store(_: Any, x: Any, table: Any, row: Any, state: Any) -> Any:
    """Store a block along a row, from table[:, row, state]."""

    def put(place: _Place, part: int, planes: Planes) -> None:
        for plane, vector in enumerate(planes):
            place.store(vector, plane, part)

    return _storer(x, (table, row, state), put)


@primitive
def store_down(_: Any, x: Any, table: Any, row: Any, state: Any) -> Any:
    """Store the lanes of a block one below another, from table[:, row, state]."""

    def put(place: _Place, part: int, planes: Planes) -> None:
        for plane, vector in enumerate(planes):
            for lane in range(x.part_width):
                address = place.entry(plane, down=part * x.part_width + lane)
                place.builder.store(vector.lane(lane), address)

    return _storer(x, (table, row, state), put)


@primitive
def store_floats(_: Any, x: Any, table: Any, row: Any, state: Any) -> Any:
    """Store a block as plain floats, in the first plane of a table."""

    def put(place: _Place, part: int, planes: Planes) -> None:
        place.store(x.format.to_floats(planes), 0, part)

    return _storer(x, (table, row, state), put)


@primitive
def store_floats_within_row(_: Any, x: Any, table: Any, row: Any, state: Any) -> Any:
    """The same, but lanes that would go past the end of the row are left out."""

    def put(place: _Place, part: int, planes: Planes) -> None:
        x.format.to_floats(planes).store_first(place.vector(0, part), place.left_in_row(part))

    return _storer(x, (table, row, state), put)


@primitive
def add_floats(_: Any, x: Any, table: Any, row: Any, state: Any) -> Any:
    """Add a block, as plain floats, to what the first plane of a table has there."""

    def put(place: _Place, part: int, planes: Planes) -> None:
        place.store(x.format.to_floats(planes) + place.load(0, part), 0, part)

    return _storer(x, (table, row, state), put)


@primitive
def working_row(_: Any, spec: Any, table: Any) -> Any:
    """A table of one row to work in. With several blocks it is `table` itself.

    With a single block it is a new table on the stack, which the compiler can keep in registers.
    That has room for the block, and for a margin of one block on each side.
    """

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if not spec.is_single:
            return arguments[1]
        planes = spec.block.format.planes
        length = 3 * spec.block.width
        data = cgutils.alloca_once(builder, ir.DoubleType(), planes * length)
        data.align = 32
        shape = [cgutils.intp_t(size) for size in (planes, 1, length)]
        strides = [cgutils.intp_t(size) for size in (8 * length, 8 * length, 8)]
        array = context.make_array(table)(context, builder)
        context.populate_array(
            array, data=data, shape=shape, strides=strides, itemsize=8, meminfo=None
        )
        return array._getvalue()

    return table(spec, table), write
