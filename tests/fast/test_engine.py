"""Which backend runs, and what a user sees of it."""

import math
import os
import subprocess
import sys
import textwrap

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import hmmteach as ht
from hmmteach import fast
from hmmteach.fast import backends, compiled, memory, vectorised
from hmmteach.fast.compiled import loading

TABLES = ([0.6, 0.4], [[0.9, 0.1], [0.2, 0.8]], [[0.7, 0.3], [0.1, 0.9]])
MODEL = ht.HMM(*TABLES).as_floats()
PRELUDE = f"import sys, hmmteach as ht\nmodel = ht.HMM(*{TABLES})\n"


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", PRELUDE + textwrap.dedent(code)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.stderr == ""
    return done.stdout.split()


@pytest.fixture
def by_numba(monkeypatch):
    """In a new process, is the likelihood of so many symbols left to numba?"""
    calls, answer = [], vectorised.log_likelihoods
    monkeypatch.setattr(fast, "_backends", backends.Backends())
    monkeypatch.setattr(vectorised, "log_likelihoods", lambda *a: calls.append(a) or answer(*a))

    def ask(length):
        calls.clear()
        ht.log_likelihood(MODEL, [0] * length)
        return not calls

    return ask


def test_classroom_calls_never_import_numba():
    assert python("""
        for function in (ht.log_likelihood, ht.posterior, ht.viterbi, ht.filtered, ht.sample_paths):
            function(model.as_floats(), "0110" * 5)
        ht.baum_welch(model, ["0110", "101"], iterations=3)
        print("numba" in sys.modules)
    """) == ["False"]


def test_numpy_answers_until_its_calls_add_up(by_numba):
    assert [by_numba(25_000) for _ in range(4)] == [False, False, True, True]


def test_a_long_input_is_compiled_at_once(by_numba):
    assert by_numba(100_000)
    assert by_numba(5)


def test_a_small_call_never_compiles(by_numba, monkeypatch, tmp_path):
    assert by_numba(100_000)
    monkeypatch.setattr(loading, "_loaded", {})
    monkeypatch.setattr(loading, "_tried", set())
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    assert not any(by_numba(5) for _ in range(2))
    assert not list(tmp_path.rglob("*.nbc"))


def test_a_second_process_compiles_nothing(tmp_path):
    code = """
        from hmmteach.fast import Batch, compiled
        from hmmteach.fast.compiled import loading
        loading.may_compile.set({})
        print(*compiled.log_likelihoods(model.as_floats(), Batch.of([model.observe("0110")])))
    """
    for may_compile in (True, False):
        [answer] = python(code.format(may_compile), NUMBA_CACHE_DIR=tmp_path)
        assert float(answer) == pytest.approx(np.log(float(ht.likelihood(MODEL, "0110"))))


def test_precompile_loads_what_training_needs():
    assert python("""
        import threading
        from hmmteach import fast
        nile = ht.HMM(model.initial, model.transition, ht.Gaussian([0, 1], [1, 1]))
        for each in (model, nile):
            fast.precompile(each, [each.observe([0, 1])])
        [thread.join() for thread in threading.enumerate()[1:]]
        fast.backends.vectorised, loaded = None, len(fast.compiled.loading._loaded)
        for each in (model, nile):
            ht.baum_welch(each, [0, 1, 1, 0], iterations=2), ht.posterior(each, [0, 1])
        print(len(fast.compiled.loading._loaded) == loaded)
    """) == ["True"]


@pytest.mark.parametrize(
    ("sabotage", "complaints"),
    [
        ("sys.modules['numba'] = sys.modules['psutil'] = None", 0),
        ("sys.modules['numba'] = sys.modules['llvmlite'] = None", 0),  # as in a browser
        ("sys.modules['llvmlite'] = None", 1),
        ("import numba; numba.njit = None", 1),
        ("import numba; numba.config.DISABLE_JIT = True", 1),
    ],
)
def test_every_function_answers_when_numba_is_absent_or_fails(sabotage, complaints):
    calls = (
        "[ht.log_likelihood(model, o), ht.posterior(model, o)[:, 0].sum(), "
        "ht.viterbi(model, o).path.sum(), ht.baum_welch(model, o, 1).model.transition[0, 0]]"
    )
    *answers, said = python(f"""
        import logging.handlers
        logging.getLogger("hmmteach").addHandler(log := logging.handlers.BufferingHandler(9))
        {sabotage}
        o = "0001110" * 10_000
        print(*{calls}, len(log.buffer))
    """)
    right = eval(calls, {"ht": ht, "model": MODEL, "o": "0001110" * 10_000})
    assert list(map(float, answers)) == pytest.approx(right)
    assert int(said) == complaints


def test_nowhere_to_write_the_cache(tmp_path):
    # Permissions do not bind root, but nobody can make a folder inside a file.
    (blocked := tmp_path / "file").touch()
    [answer] = python(
        "print(ht.log_likelihood(model, '?' * 100_000))",
        NUMBA_CACHE_DIR=blocked / "cache",
        NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator",
    )
    assert float(answer) == pytest.approx(0, abs=1e-9)


def test_a_notebook_is_told_of_the_compile_and_nothing_is_left(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    cell = nbformat.v4.new_code_cell(PRELUDE + "_ = ht.log_likelihood(model, '01' * 50_000)")
    messages = []

    class Listening(NotebookClient):
        def process_message(self, message, *rest):
            messages.append(str(message["content"].get("data")))
            return super().process_message(message, *rest)

    [cell] = Listening(nbformat.v4.new_notebook(cells=[cell])).execute().cells
    assert any(loading.NOTICE in message for message in messages)
    assert [output.get("data") for output in cell.outputs] == [{"text/plain": ""}]


def test_an_interrupt_in_mid_sweep_returns_the_last_model(monkeypatch):
    data = np.random.default_rng(0).integers(2, size=200_000)
    expected = ht.baum_welch(MODEL, data, iterations=2)
    expectation, backward, calls = compiled.expectation, compiled.Sweep.backward, []

    def counted(*arguments):
        calls.append(None)
        return expectation(*arguments)

    def interrupted(*arguments):
        if len(calls) == 4:
            raise KeyboardInterrupt
        backward(*arguments)

    monkeypatch.setattr(compiled, "expectation", counted)
    monkeypatch.setattr(compiled.Sweep, "backward", interrupted)
    training = ht.baum_welch(MODEL, data, iterations=50)
    assert (training.stopped, training.model) == ("interrupted", expected.model)


def test_a_posterior_that_cannot_fit_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(memory, "free_in_container", lambda _: 10**9)
    model = ht.HMM(np.eye(50)[0], np.eye(50), np.ones((50, 1)))
    with pytest.raises(ht.InputError, match=r"10,000,000 observations and 50 states needs 4\.0 GB"):
        ht.posterior(model, np.zeros(10**7, np.uint8))


def test_memory_that_the_system_withholds_gives_the_same_refusal(monkeypatch):
    def withheld(*_):
        raise MemoryError

    monkeypatch.setattr(compiled, "posterior", withheld)
    with pytest.raises(ht.InputError, match=r"needs 0\.2 GB"):
        ht.posterior(MODEL, np.zeros(10**7, np.uint8))


V1 = {"memory.limit_in_bytes": 1000, "memory.usage_in_bytes": 700}
V2 = {"memory.max": 1000, "memory.current": 700}


@pytest.mark.parametrize(
    ("listing", "groups", "free"),
    [
        ("0::/", {"": V2}, 300),
        ("0::/", {"": V2 | {"memory.stat": "anon 600\ninactive_file 40\nactive_file 60"}}, 400),
        ("0::/hub/ada", {"hub": V2, "hub/ada": V2 | {"memory.max": "max"}}, 300),
        ("0::/hub/ada", {"hub": V2, "hub/ada": V2 | {"memory.max": 800}}, 100),
        ("0::/", {"": V2 | {"memory.max": "max"}}, math.inf),
        ("4:memory:/docker/1f\n1:cpu:/\n0::/", {"memory": V1}, 300),
        ("4:memory:/a", {"memory/a": V1 | {"memory.stat": "total_inactive_file 5"}}, 305),
        (None, {}, math.inf),
    ],
)
def test_a_containers_limit(tmp_path, listing, groups, free):
    files = {"proc/self/cgroup": listing} if listing else {}
    for group, values in groups.items():
        files |= {f"sys/fs/cgroup/{group}/{name}": value for name, value in values.items()}
    for name, value in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{value}\n", "utf-8")
    assert memory.free_in_container(tmp_path) == free
