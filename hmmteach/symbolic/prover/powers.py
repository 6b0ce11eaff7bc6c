"""Products, stored as a mapping from each factor to its power: a² / b is {a: 2, b: -1}.

No power is 0, so the number 1 is the empty mapping, and equal products are equal mappings.
"""

import itertools
from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


def product_of_powers(*powers: tuple[Mapping[T, int], int]) -> dict[T, int]:
    """Multiply some products, each raised to a power: (a, 1), (b, -1), (c, 2) gives a c² / b."""
    result: dict[T, int] = {}
    for product, outer_power in powers:
        for factor, power in product.items():
            result[factor] = result.get(factor, 0) + power * outer_power
    return {factor: power for factor, power in result.items() if power}


def multiply(*products: Mapping[T, int]) -> dict[T, int]:
    """Multiply some products."""
    return product_of_powers(*[(product, 1) for product in products])


def divide(top: Mapping[T, int], bottom: Mapping[T, int]) -> dict[T, int]:
    """Divide one product by another."""
    return product_of_powers((top, 1), (bottom, -1))


def invert(product: Mapping[T, int]) -> dict[T, int]:
    """1 divided by a product."""
    return {factor: -power for factor, power in product.items()}


def without_factor(product: Mapping[T, int], unwanted: T) -> dict[T, int]:
    """The product without one of its factors, whatever power that has."""
    return {factor: power for factor, power in product.items() if factor != unwanted}


def numerator_factors(product: Mapping[T, int]) -> list[T]:
    """The factors above the line, each as often as it occurs: a² / b gives [a, a]."""
    factors: list[T] = []
    for factor, power in product.items():
        factors.extend(itertools.repeat(factor, max(power, 0)))
    return factors


def denominator_factors(product: Mapping[T, int]) -> list[T]:
    """The factors below the line, each as often as it occurs."""
    return numerator_factors(invert(product))
