"""The CPU time and the size of pictures of a million observations.

Run it as `python tests/benchmarks/pictures.py`.
"""

import time

import hmmteach as ht
from hmmteach import examples as ex
from hmmteach import views
from hmmteach.views.display import drawn
from hmmteach.views.widgets.zoom import TimelineZoom

LENGTH = 1_000_000


def report(name, make_html):
    make_html()  # the first call also loads the code
    start = time.process_time()
    html = make_html()
    print(f"{name:28} {time.process_time() - start:6.3f} s {len(html) / 1000:6.0f} kB")


def measure(name, model):
    observed = model.observe(ht.sample(model, LENGTH, seed=0).observations)
    decoding = ht.viterbi(model, observed)
    zoom = TimelineZoom(views.beliefs(model, observed, model.states[0]))

    def window(length):
        zoom.show(0, length)
        return zoom.surface.html

    report(f"{name}: path", lambda: drawn(decoding))
    report(f"{name}: Viterbi, segments", lambda: drawn(ht.viterbi(model, observed).segments))
    report(f"{name}: beliefs", lambda: drawn(views.beliefs(model, observed, model.states[0])))
    report(f"{name}: zoom to a third", lambda: window(LENGTH // 3))
    report(f"{name}: zoom to 1,000", lambda: window(1_000))


if __name__ == "__main__":
    measure("symbols", ex.casino)
    measure("counts", ex.earthquakes)
    measure("measured", ex.nile)
