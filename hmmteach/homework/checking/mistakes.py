"""The catalogue of mistakes, and what a student is told about each. None gives a number away."""

from typing import NamedTuple


class Mistake(NamedTuple):
    title: str
    advice: str  # Markdown


MISTAKES = {
    "transposed-transition": Mistake(
        "Used A the wrong way round",
        r"This is what comes of using $a_{ji}$ for $a_{ij}$. The row of $A$ is the state that you "
        "leave, and the column is the state that you enter.",
    ),
    "missing-emission": Mistake(
        "Left out the emission",
        "This counts the move into a state, but not the symbol that the state then emits. "
        "Every step has a factor from $B$ as well as one from $A$.",
    ),
    "previous-symbol": Mistake(
        "Used the symbol one step too early",
        "The emission factor is for the wrong symbol. On the edge between two times, in either "
        "direction, the symbol that counts is the one at the **later** time.",
    ),
    "source-emission": Mistake(
        "Took the emission at the wrong end of the edge",
        "The symbol is right, but the wrong state emits it. The chain moves first, and the state "
        "that it **arrives** in emits.",
    ),
    "missing-initial": Mistake(
        "Left out π",
        r"The first column has the emissions alone. The chain must also start in that state, "
        r"which has probability $\pi_j$.",
    ),
    "extra-transition": Mistake(
        "Made a move before the first symbol",
        r"This applies $A$ before the first column. $\pi$ is already the distribution of $X_0$, "
        "the state that emits $o_0$, so no move comes before it.",
    ),
    "max-for-sum": Mistake(
        "Took the maximum instead of the sum",
        "This keeps only the best path, as Viterbi does. Here every path counts, so the terms "
        "are added.",
    ),
    "sum-for-max": Mistake(
        "Took the sum instead of the maximum",
        "This adds the terms, as the forward algorithm does. Viterbi follows one path into each "
        "cell, so it keeps only the largest term.",
    ),
    "normalised-columns": Mistake(
        "Normalised the columns",
        "Your columns sum to 1, so they are conditional on the observations. This table is not "
        "rescaled: its columns shrink as more symbols have to be explained.",
    ),
    "missing-first-emission": Mistake(
        "Left out the first emission",
        r"The first column is $\pi$ alone. The first state emits a symbol too, $o_0$.",
    ),
    "missing-end": Mistake(
        "Left out the end",
        "This model has end probabilities, so after the last symbol the chain must also stop.",
    ),
    "column-maxima": Mistake(
        "Took the path from the column maxima",
        "This takes the largest cell of each column. A cell that leads at time $n$ may lose once "
        r"later symbols are seen. Start from the last column, and follow $\psi$ back.",
    ),
    "posterior-path": Mistake(
        "Gave the most probable states, not the most probable path",
        r"Each of these states is the most probable at its own time, by $\gamma$. Together they "
        "need not be the most probable path, or even a possible one.",
    ),
    "viterbi-path": Mistake(
        "Gave the most probable path, not the most probable states",
        r"This is Viterbi's path. The question asks for the best state at each time on its own, "
        r"which $\gamma$ decides.",
    ),
    "unnormalised-posterior": Mistake(
        "Did not divide by L",
        "These are joint probabilities with the observations. To condition on the observations, "
        "divide by their probability $L$.",
    ),
    "filtered-for-smoothed": Mistake(
        "Ignored the later symbols",
        r"This uses only the symbols up to time $n$. The later ones are evidence too, and $\beta$ "
        "brings them in.",
    ),
    "unnormalised-filter": Mistake(
        "Gave α for the filter",
        r"These are joint probabilities with the symbols so far. To condition on those symbols, "
        r"divide each column of $\alpha$ by its sum.",
    ),
    "missing-move": Mistake(
        "Did not move the chain on",
        "This is the belief about the present state. To predict, push it through $A$ once for "
        "each step ahead.",
    ),
    "independent-pairs": Mistake(
        "Treated neighbouring states as independent",
        r"This uses $\gamma_n(i)\,\gamma_{n+1}(j)$ for $\xi_n(i,j)$. Neighbouring states depend "
        r"on each other through $a_{ij}$, so the edge between them must appear.",
    ),
    "last-visit-counted": Mistake(
        "Counted the last visit as a departure",
        "The denominator includes time $N$, when no move is made, so the rows of your $A$ sum to "
        "less than 1. Count visits up to $N-1$ only.",
    ),
    "last-visit-dropped": Mistake(
        "Left out the last visit",
        "This stops counting at $N-1$, as for $A$. The last state emits a symbol too, so for $B$ "
        "every time counts.",
    ),
    "undivided-counts": Mistake(
        "Gave counts for probabilities",
        "These are the counts. Divide each by the total of its row.",
    ),
    "missing-pseudocounts": Mistake(
        "Left out the pseudocounts",
        "These are the plain frequencies. Add the pseudocount to each count before you total "
        "the row.",
    ),
    "wrong-base": Mistake(
        "Took the logarithm to another base",
        r"The probability is right, but the logarithm has the wrong base. $\ln$ is to base $e$, "
        "and bits are to base 2.",
    ),
}
