"""TRANSITIONAL: these have moved."""

from hmmteach.homework.problems.dealer import Dealer as Dealer
from hmmteach.homework.problems.dealer import draw as draw
from hmmteach.homework.problems.dice import Dice as Dice
