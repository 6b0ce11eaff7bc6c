"""Floats side by side, as the processor's vector instructions take them.

Nothing here computes a number. A `Vector` stands for a value inside a kernel that is being
compiled, and `x + y` writes the LLVM instruction that will add two such values when it runs.
Each float of a vector is called a *lane*.
"""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

from llvmlite import ir

Operand: TypeAlias = "Vector | float"  # a float stands for the same number in every lane

LN2 = math.log(2)

_FUSE = ["contract"]  # x · y + z may become one instruction; no other rule of floats is relaxed
_INT64 = ir.IntType(64)
_INT32 = ir.IntType(32)

# A float64 is stored as 52 bits of fraction, and above them its exponent plus 1023.
_FRACTION_BITS = 52
_BIAS = 1023
# Floats of this size are 1 apart. So adding it to a small number rounds that to a whole number,
# and leaves the whole number in the lowest bits.
_WHOLE = 2.0**_FRACTION_BITS


@dataclass(frozen=True)
class Vector:
    """An LLVM vector of floats, and the builder that writes instructions for it."""

    builder: Any
    value: Any

    @classmethod
    def repeating(cls, builder: Any, scalar: Any, width: int) -> "Vector":
        """A vector with the same LLVM value in each of its lanes."""
        blank = ir.VectorType(scalar.type, width)(None)
        in_first_lane = cls(builder, builder.insert_element(blank, scalar, _INT32(0)))
        return in_first_lane.shuffled([0] * width)

    @property
    def width(self) -> int:
        """The number of lanes."""
        return int(self.value.type.count)

    def __add__(self, other: Operand) -> "Vector":
        return self._arithmetic("fadd", other, flags=_FUSE)

    def __sub__(self, other: Operand) -> "Vector":
        return self._arithmetic("fsub", other)

    def __mul__(self, other: Operand) -> "Vector":
        return self._arithmetic("fmul", other, flags=_FUSE)

    def __truediv__(self, other: Operand) -> "Vector":
        return self._arithmetic("fdiv", other)

    def filled(self, other: Operand) -> "Vector":
        """A vector as wide as this one, filled with a float. A vector is returned as it is."""
        if isinstance(other, Vector):
            return other
        return Vector(self.builder, self.value.type([float(other)] * self.width))

    def reciprocal(self) -> "Vector":
        """1 / self."""
        return self.filled(1) / self

    def where(self, comparison: str, other: Operand, then: Operand, otherwise: Operand) -> "Vector":
        """Choose in each lane: `x.where(">", y, a, b)` is `np.where(x > y, a, b)`."""
        holds = self._compare(comparison, other)
        chosen = self.builder.select(holds, self.filled(then).value, self.filled(otherwise).value)
        return Vector(self.builder, chosen)

    def maximum(self, other: Operand) -> "Vector":
        """The larger of the two, in each lane."""
        return self.where(">", other, self, other)

    def bits_where(self, comparison: str, other: Operand) -> Any:
        """An LLVM integer with one bit for each lane, which is set where the comparison holds."""
        bits = self.builder.bitcast(self._compare(comparison, other), ir.IntType(self.width))
        return self.builder.zext(bits, _INT64)

    def shuffled(self, order: list[int]) -> "Vector":
        """The lanes with these indices, in this order."""
        indices = ir.VectorType(_INT32, len(order))(order)
        return Vector(self.builder, self.builder.shuffle_vector(self.value, self.value, indices))

    def halves(self) -> tuple["Vector", "Vector"]:
        """The first half of the lanes, and the second half."""
        lanes = list(range(self.width))
        middle = self.width // 2
        return self.shuffled(lanes[:middle]), self.shuffled(lanes[middle:])

    def lane(self, index: int) -> Any:
        """One lane, as an LLVM float."""
        return self.builder.extract_element(self.value, _INT32(index))

    def power_of_two(self, minus: Operand = 0) -> "Vector":
        """2^(self − minus) for whole numbers, or 0 where that is below every normal float.

        The exponent is put in the lowest bits, and then shifted to where a float keeps it.
        """
        in_lowest_bits = self - (self.filled(minus) - (_WHOLE + _BIAS))
        return in_lowest_bits.maximum(_WHOLE)._bitwise("shl", _FRACTION_BITS)

    def split(self) -> tuple["Vector", "Vector"]:
        """The mantissa m in [1, 2) and the exponent e, such that self = m · 2^e."""
        fraction = self._bitwise("and_", 2**_FRACTION_BITS - 1)
        mantissa = fraction._bitwise("or_", _BIAS << _FRACTION_BITS)
        # The stored exponent is an integer. As the lowest bits of _WHOLE, it becomes a float.
        bits_of_whole = (_BIAS + _FRACTION_BITS) << _FRACTION_BITS
        stored_exponent = self._bitwise("lshr", _FRACTION_BITS)
        exponent = stored_exponent._bitwise("or_", bits_of_whole) - (_WHOLE + _BIAS)
        return mantissa, exponent

    def exp(self) -> tuple["Vector", "Vector"]:
        """A mantissa m near 1 and a whole exponent e, such that exp(self) = m · 2^e."""
        e = (self * (1 / LN2) + 1.5 * _WHOLE) - 1.5 * _WHOLE  # self / ln 2, rounded
        remainder = e * -LN2 + self
        # m = exp(remainder), by Taylor's series. The even and the odd powers are added up apart,
        # so that the processor can work on both at once.
        square = remainder * remainder
        even = self.filled(1 / math.factorial(10))
        odd = self.filled(1 / math.factorial(11))
        for k in (8, 6, 4, 2, 0):
            even = even * square + 1 / math.factorial(k)
            odd = odd * square + 1 / math.factorial(k + 1)
        return odd * remainder + even, e

    def log(self) -> "Vector":
        """The natural logarithm."""
        logs = _call(self.builder, f"llvm.log.v{self.width}f64", self.value.type, [self.value])
        return Vector(self.builder, logs)

    def store_first(self, pointer: Any, count: Any) -> None:
        """Store only the first `count` lanes, and leave the memory after them alone."""
        indices = ir.VectorType(count.type, self.width)(list(range(self.width)))
        counts = Vector.repeating(self.builder, count, self.width).value
        mask = self.builder.icmp_signed("<", indices, counts)
        arguments = [self.value, pointer, _INT32(8), mask]  # 8 is the alignment, in bytes
        _call(self.builder, f"llvm.masked.store.v{self.width}f64.p0", ir.VoidType(), arguments)

    def _arithmetic(self, instruction: str, other: Operand, **options: Any) -> "Vector":
        write = getattr(self.builder, instruction)
        return Vector(self.builder, write(self.value, self.filled(other).value, **options))

    def _compare(self, comparison: str, other: Operand) -> Any:
        return self.builder.fcmp_ordered(comparison, self.value, self.filled(other).value)

    def _bitwise(self, instruction: str, operand: int) -> "Vector":
        """Apply an instruction for integers, such as a shift, to the bits of each float."""
        integers = ir.VectorType(_INT64, self.width)
        write = getattr(self.builder, instruction)
        bits = write(self.builder.bitcast(self.value, integers), integers([operand] * self.width))
        return Vector(self.builder, self.builder.bitcast(bits, self.value.type))


def _call(builder: Any, name: str, result_type: Any, arguments: list[Any]) -> Any:
    """Write a call to one of LLVM's built-in functions."""
    signature = ir.FunctionType(result_type, [argument.type for argument in arguments])
    return builder.call(builder.module.declare_intrinsic(name, fnty=signature), arguments)
