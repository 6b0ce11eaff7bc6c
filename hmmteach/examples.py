"""Textbook models, each with the observations that its source uses."""

from hmmteach.core import HMM
from hmmteach.families import Gaussian, Poisson

# Durbin, Eddy, Krogh and Mitchison, Biological Sequence Analysis (1998), section 3.2.
casino = HMM(
    states=["fair", "loaded"],
    symbols="123456",
    initial=["1/2", "1/2"],
    transition=[[0.95, 0.05], [0.1, 0.9]],
    emission=[["1/6"] * 6, [0.1] * 5 + [0.5]],
)
casino_rolls = (
    "315116246446644245311321631164152133625144543631656626566666"
    "651166453132651245636664631636663162326455236266666625151631"
    "222555441666566563564324364131513465146353411126414626253356"
    "366163666466232534413661661163252562462255265252266435353336"
    "233121625364414432335163243633665562466662632666612355245242"
)
# The die that was really thrown: F for fair, L for loaded.
_casino_dice = (
    "FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFLLLLLLLLLLLLLLL"
    "LLLLLLFFFFFFFFFFFFLLLLLLLLLLLLLLLLFFFLLLLLLLLLLLLLLFFFFFFFFF"
    "FFFFFFFFLLLLLLLLLLLLLFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFLL"
    "LLLLLLLLFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF"
    "FFFFFFFFFFFFFFFFFFFFFFFFFFFLLLLLLLLLLLLLLLLLLLLLLFFFFFFFFFFF"
)
casino_dice = tuple("fair" if die == "F" else "loaded" for die in _casino_dice)

# Russell and Norvig, Artificial Intelligence: A Modern Approach.
umbrella = HMM(
    states=["rain", "dry"],
    symbols=["umbrella", "none"],
    initial=[0.5, 0.5],
    transition=[[0.7, 0.3], [0.3, 0.7]],
    emission=[[0.9, 0.1], [0.2, 0.8]],
)
umbrella_days = "umbrella umbrella none umbrella umbrella"

# Wikipedia, "Viterbi algorithm".
clinic = HMM(
    states=["healthy", "fever"],
    symbols=["normal", "cold", "dizzy"],
    initial=[0.6, 0.4],
    transition=[[0.7, 0.3], [0.4, 0.6]],
    emission=[[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]],
)
clinic_visits = "normal cold dizzy"

# L. Serrano's example of guessing the weather from a friend's mood.
weather = HMM(
    states=["sunny", "rainy"],
    symbols=["happy", "grumpy"],
    initial=["2/3", "1/3"],
    transition=[[0.8, 0.2], [0.4, 0.6]],
    emission=[[0.8, 0.2], [0.4, 0.6]],
)
weather_moods = "happy happy grumpy grumpy grumpy happy"

# J. Eisner, An Interactive Spreadsheet for Teaching the Forward-Backward Algorithm (2002).
ice_cream = HMM(
    states=["cold", "hot"],
    symbols="123",
    initial=[0.5, 0.5],
    transition=[[0.8, 0.1], [0.1, 0.8]],
    emission=[[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]],
    end=[0.1, 0.1],
)
ice_cream_diary = "233232322313311121113121112332322"

# Borodovsky and Ekisheva, Problems and Solutions in Biological Sequence Analysis (2006), p. 80.
gc_content = HMM(
    states=["high", "low"],
    symbols="ACGT",
    initial=[0.5, 0.5],
    transition=[[0.5, 0.5], [0.4, 0.6]],
    emission=[[0.2, 0.3, 0.3, 0.2], [0.3, 0.2, 0.2, 0.3]],
)
gc_content_dna = "GGCACTGAA"

# S. Eddy, What is a hidden Markov model?, Nature Biotechnology 22:1315 (2004), figure 1.
splice_site = HMM(
    states=["exon", "site", "intron"],
    symbols="ACGT",
    initial=[1, 0, 0],
    transition=[[0.9, 0.1, 0], [0, 0, 1], [0, 0, 0.9]],
    emission=[[0.25] * 4, [0.05, 0, 0.95, 0], [0.4, 0.1, 0.1, 0.4]],
    end=[0, 0, 0.1],
)
splice_site_dna = "CTTCATGTGAAAGCAGACGTAAGTCA"

# Earthquakes of magnitude 7 or more in each year from 1900 to 2006 (US Geological Survey), as in
# Zucchini and MacDonald, Hidden Markov Models for Time Series. The model is a first guess.
earthquakes = HMM(
    states=["quiet", "active"],
    initial=[0.5, 0.5],
    transition=[[0.9, 0.1], [0.1, 0.9]],
    emission=Poisson(rates=[10, 30]),
)
earthquakes_counts = (
    13, 14, 8, 10, 16, 26, 32, 27, 18, 32, 36, 24, 22, 23, 22, 18, 25, 21, 21, 14, 8, 11, 14, 23,
    18, 17, 19, 20, 22, 19, 13, 26, 13, 14, 22, 24, 21, 22, 26, 21, 23, 24, 27, 41, 31, 27, 35, 26,
    28, 36, 39, 21, 17, 22, 17, 19, 15, 34, 10, 15, 22, 18, 15, 20, 15, 22, 19, 16, 30, 27, 29, 23,
    20, 16, 21, 21, 25, 16, 18, 15, 18, 14, 10, 15, 8, 15, 6, 11, 8, 7, 18, 16, 13, 12, 13, 20, 15,
    16, 12, 18, 15, 16, 13, 15, 16, 11, 11,
)  # fmt: skip

# The Nile's flow at Aswan each year from 1871 to 1970, in 10⁸ m³ (Cobb, Biometrika 65:243, 1978).
# The model is a first guess.
nile = HMM(
    states=["high", "low"],
    initial=[0.5, 0.5],
    transition=[[0.9, 0.1], [0.1, 0.9]],
    emission=Gaussian(means=[1100, 800], sds=[150, 150]),
)
nile_flows = (
    1120, 1160, 963, 1210, 1160, 1160, 813, 1230, 1370, 1140, 995, 935, 1110, 994, 1020, 960, 1180,
    799, 958, 1140, 1100, 1210, 1150, 1250, 1260, 1220, 1030, 1100, 774, 840, 874, 694, 940, 833,
    701, 916, 692, 1020, 1050, 969, 831, 726, 456, 824, 702, 1120, 1100, 832, 764, 821, 768, 845,
    864, 862, 698, 845, 744, 796, 1040, 759, 781, 865, 845, 944, 984, 897, 822, 1010, 771, 676,
    649, 846, 812, 742, 801, 1040, 860, 874, 848, 890, 744, 749, 838, 1050, 918, 986, 797, 923,
    975, 815, 1020, 906, 901, 1170, 912, 746, 919, 718, 714, 740,
)  # fmt: skip

# 299 eruptions of the geyser Old Faithful, in order, from 1 to 15 August 1985 (Azzalini and Bowman,
# Applied Statistics 39:357, 1990): the minutes of waiting before each, and the minutes that it
# lasted. At night a duration was only noted as short, medium or long, and is given as 2, 3 or 4.
geyser_waiting = (
    80, 71, 57, 80, 75, 77, 60, 86, 77, 56, 81, 50, 89, 54, 90, 73, 60, 83, 65, 82, 84, 54, 85, 58,
    79, 57, 88, 68, 76, 78, 74, 85, 75, 65, 76, 58, 91, 50, 87, 48, 93, 54, 86, 53, 78, 52, 83, 60,
    87, 49, 80, 60, 92, 43, 89, 60, 84, 69, 74, 71, 108, 50, 77, 57, 80, 61, 82, 48, 81, 73, 62, 79,
    54, 80, 73, 81, 62, 81, 71, 79, 81, 74, 59, 81, 66, 87, 53, 80, 50, 87, 51, 82, 58, 81, 49, 92,
    50, 88, 62, 93, 56, 89, 51, 79, 58, 82, 52, 88, 52, 78, 69, 75, 77, 53, 80, 55, 87, 53, 85, 61,
    93, 54, 76, 80, 81, 59, 86, 78, 71, 77, 76, 94, 75, 50, 83, 82, 72, 77, 75, 65, 79, 72, 78, 77,
    79, 75, 78, 64, 80, 49, 88, 54, 85, 51, 96, 50, 80, 78, 81, 72, 75, 78, 87, 69, 55, 83, 49, 82,
    57, 84, 57, 84, 73, 78, 57, 79, 57, 90, 62, 87, 78, 52, 98, 48, 78, 79, 65, 84, 50, 83, 60, 80,
    50, 88, 50, 84, 74, 76, 65, 89, 49, 88, 51, 78, 85, 65, 75, 77, 69, 92, 68, 87, 61, 81, 55, 93,
    53, 84, 70, 73, 93, 50, 87, 77, 74, 72, 82, 74, 80, 49, 91, 53, 86, 49, 79, 89, 87, 76, 59, 80,
    89, 45, 93, 72, 71, 54, 79, 74, 65, 78, 57, 87, 72, 84, 47, 84, 57, 87, 68, 86, 75, 73, 53, 82,
    93, 77, 54, 96, 48, 89, 63, 84, 76, 62, 83, 50, 85, 78, 78, 81, 78, 76, 74, 81, 66, 84, 48, 93,
    47, 87, 51, 78, 54, 87, 52, 85, 58, 88, 79,
)  # fmt: skip
_geyser_seconds = (
    241, 129, 240, 240, 240, 120, 263, 257, 122, 290, 110, 327, 97, 292, 263, 106, 280, 120, 284,
    253, 114, 298, 120, 240, 120, 240, 170, 270, 244, 223, 211, 268, 133, 293, 156, 249, 132, 286,
    110, 276, 136, 248, 120, 240, 120, 240, 113, 256, 125, 268, 150, 240, 106, 260, 131, 269, 233,
    200, 224, 240, 117, 316, 120, 240, 120, 240, 120, 240, 212, 130, 270, 121, 249, 252, 260, 116,
    279, 229, 242, 250, 280, 109, 240, 180, 240, 120, 267, 123, 255, 115, 280, 104, 263, 106, 276,
    112, 267, 98, 302, 109, 306, 98, 257, 120, 240, 120, 272, 120, 240, 176, 284, 234, 117, 247,
    108, 280, 110, 282, 127, 287, 109, 246, 279, 240, 120, 240, 240, 253, 248, 236, 225, 265, 148,
    250, 228, 259, 232, 281, 102, 298, 256, 275, 240, 240, 240, 240, 119, 276, 50, 295, 104, 275,
    102, 285, 110, 270, 112, 267, 267, 240, 288, 240, 240, 120, 240, 116, 275, 120, 222, 172, 290,
    207, 263, 108, 264, 149, 271, 126, 261, 262, 107, 295, 109, 240, 240, 240, 232, 111, 282, 121,
    268, 112, 250, 114, 255, 195, 253, 113, 299, 111, 240, 118, 286, 240, 120, 240, 240, 143, 265,
    253, 262, 120, 267, 105, 270, 97, 282, 154, 222, 254, 116, 261, 240, 240, 240, 253, 240, 248,
    113, 268, 117, 253, 103, 267, 255, 238, 263, 118, 267, 256, 115, 265, 180, 240, 120, 240, 197,
    110, 277, 110, 277, 276, 255, 116, 299, 118, 258, 252, 272, 264, 277, 120, 240, 240, 235, 120,
    270, 108, 240, 165, 284, 238, 117, 298, 111, 288, 240, 240, 240, 240, 240, 240, 240, 120, 240,
    116, 260, 100, 286, 117, 281, 116, 265, 128, 245, 124, 240, 240, 120,
)  # fmt: skip
geyser_duration = tuple(seconds / 60 for seconds in _geyser_seconds)
