"""How the runs of a path look as a cell's last line."""

from collections import defaultdict
from collections.abc import Mapping

from hmmteach.inputs.alphabet import Label
from hmmteach.segments import Segment, Segments
from hmmteach.views.blocks import Content, Paragraph, Stack, Table
from hmmteach.views.display import layout
from hmmteach.views.drawing.time_axis import index_label
from hmmteach.views.html.phrases import state_name, with_code
from hmmteach.views.pandas_tables import LEFT_OUT

MOST_ROWS = 60  # a longer table loses its middle
ROWS_AT_EACH_END = 10
_TWO_KINDS_OF_TIME = (
    "The first and the last are from the data's index, and both belong to the run. "
    "The start and the stop are positions, as in `path[start:stop]`."
)


@layout.register
def _segments_layout(segments: Segments) -> Content:
    places = {state: j for j, state in enumerate(segments.states)}
    header = ["state", "start", "stop", "length"]
    if segments.missing is not None:  # the path there is only inferred from its neighbours
        header.append("not observed")
    legend: Content = ""
    if segments.times is not None:
        header[1:1] = ["first", "last"]
        legend = Paragraph(with_code(_TWO_KINDS_OF_TIME))

    def rows(part: list[Segment]) -> list[list[str]]:
        return [_row(segment, places, segments) for segment in part]

    count = len(segments)
    caption = "1 run" if count == 1 else f"{count:,} runs"
    if count <= MOST_ROWS:
        return Stack(Table(header, rows(segments), caption), legend)

    end = ROWS_AT_EACH_END
    gap = [f"{count - 2 * end:,} more", *[LEFT_OUT] * (len(header) - 1)]
    both_ends = Table(header, [*rows(segments[:end]), gap, *rows(segments[-end:])], caption)
    advice = f"The list holds every run. A slice, such as `[{end}:{MOST_ROWS}]`, shows others."
    return Stack(both_ends, legend, Paragraph(with_code(advice)), _by_state(segments, places))


def _row(segment: Segment, places: Mapping[Label, int], segments: Segments) -> list[str]:
    state, start, stop = segment
    times, missing = segments.times, segments.missing
    row: list[str] = [state_name(state, places.get(state))]
    if times is not None:
        row += [index_label(times[start]), index_label(times[stop - 1])]
    row += [f"{start:,}", f"{stop:,}", f"{stop - start:,}"]
    if missing is not None:
        row.append(f"{missing[start:stop].sum():,}")
    return row


def _by_state(segments: Segments, places: Mapping[Label, int]) -> Table:
    """A row for each state that occurs, so that none is hidden among the runs that are left out."""
    lengths = defaultdict(list)
    for state, start, stop in segments:
        lengths[state].append(stop - start)
    rows = []
    for state, own in lengths.items():
        numbers = (len(own), min(own), max(own), sum(own))
        rows.append([state_name(state, places.get(state)), *(f"{number:,}" for number in numbers)])
    return Table(["state", "runs", "shortest", "longest", "total"], rows, "All the runs, by state")
