"""TRANSITIONAL: these have moved."""

from hmmteach.homework.questions.filtering import FilteredQuestion as FilteredQuestion
from hmmteach.homework.questions.likelihood import LikelihoodQuestion as LikelihoodQuestion
from hmmteach.homework.questions.likelihood import LogLikelihoodQuestion as LogLikelihoodQuestion
from hmmteach.homework.questions.smoothing import PairsQuestion as PairsQuestion
from hmmteach.homework.questions.smoothing import PosteriorQuestion as PosteriorQuestion
from hmmteach.homework.questions.trellises import BackwardQuestion as BackwardQuestion
from hmmteach.homework.questions.trellises import EmissionsQuestion as EmissionsQuestion
from hmmteach.homework.questions.trellises import ForwardQuestion as ForwardQuestion
