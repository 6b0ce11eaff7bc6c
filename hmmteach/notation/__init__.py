"""How mathematics is written down, for every page, picture, question and proof.

letters      a book's `Notation`
books.toml   the notations that have a name
choosing     finding a notation by its name or its file, and the one in use
settings     checking a notation that someone has written
translation  rewriting LaTeX from the lecture's symbols into a book's
inline       short LaTeX as HTML or as text
formulas     the algorithms, and their general formulas
cells        the arithmetic of one cell, with its numbers
numerals     a number, as people read it or type it
"""

from hmmteach.notation.cells import written_cell
from hmmteach.notation.choosing import BOOKS, NotationLike, get_notation, use_notation, using
from hmmteach.notation.formulas import ALGORITHMS, SWEEPS, formula
from hmmteach.notation.letters import Notation

__all__ = [
    "ALGORITHMS",
    "BOOKS",
    "SWEEPS",
    "Notation",
    "NotationLike",
    "formula",
    "get_notation",
    "use_notation",
    "using",
    "written_cell",
]
