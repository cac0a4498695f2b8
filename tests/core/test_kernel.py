import errno

import numba
import numpy as np
import pytest

from softlink._core import compiling
from softlink._core.kernel import Policy, kernel
from softlink._core.work import Work

pytestmark = pytest.mark.skipif(Policy.is_disabled, reason="nothing is compiled")


def add_one(values, out):
    for at in range(len(values)):
        out[at] += values[at] + 1


def run_as_a_new_process_would():
    out = np.zeros(2)
    kernel(add_one)(np.array([1.0, 2.0]), out=out)
    return out.tolist()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [b"", b"not a pickle"])
def test_a_corrupt_cache_is_passed_over_and_then_mended(cache, suffix, damage):
    run_as_a_new_process_would()
    [file] = cache.rglob(f"*.{suffix}")
    file.write_bytes(damage)
    assert run_as_a_new_process_would() == run_as_a_new_process_would() == [2, 3]
    assert file.read_bytes() != damage


def test_a_full_disk_does_not_fail_the_call(cache, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.replace", full_disk)
    assert run_as_a_new_process_would() == [2, 3]
    assert not list(cache.rglob("*.nbi"))


def test_a_kernel_is_compiled_once_its_work_is_worth_it_and_that_is_said_once(cache, monkeypatch, capsys):
    monkeypatch.setattr(Policy, "compiles_all", False)
    monkeypatch.setattr(compiling.PROGRESS, "_bar", None)
    loop, many = kernel(add_one), Policy.most_elements + 1

    def call(values):
        Work(progress=True).quiet().map(lambda _: loop(values, out=np.zeros(len(values))), [0], "")

    call(np.zeros(5))
    assert not list(cache.rglob("*.nbi"))
    assert not capsys.readouterr().err
    call(np.zeros(many))
    call(np.zeros(5, np.int32))
    assert list(cache.rglob("*.nbi"))
    assert capsys.readouterr().err.count("softlink is compiling") == 1


def test_a_call_with_a_bar_does_not_make_a_later_one_speak_of_compiling(cache, monkeypatch, capsys):
    monkeypatch.setattr(compiling.PROGRESS, "_bar", None)
    Work(progress=True).quiet().map(abs, [0], "")
    values = np.zeros(Policy.most_elements + 1)
    Work(progress=False).map(lambda _: kernel(add_one)(values, out=values.copy()), [0], "")
    assert list(cache.rglob("*.nbi"))
    assert not capsys.readouterr().err


def test_many_small_calls_are_compiled_too(cache, monkeypatch):
    monkeypatch.setattr(Policy, "compiles_all", False)
    monkeypatch.setattr(Policy, "most_seconds", 1e-9)
    call = kernel(add_one)
    for _ in range(2):
        call(np.zeros(20_000), out=np.zeros(20_000))
    assert list(cache.rglob("*.nbi"))


def test_once_one_kernel_is_compiled_none_is_left_to_the_next_process(cache, monkeypatch):
    def subtract_one(values, out):
        out[0] = values[0] - 1

    monkeypatch.setattr(Policy, "compiles_all", False)
    many = np.zeros(Policy.most_elements + 1)
    kernel(add_one)(many, out=many.copy())
    kernel(subtract_one)(np.zeros(1), out=np.zeros(1))
    assert len(list(cache.rglob("*.nbi"))) == 2


def test_other_errors_are_not_hidden():
    with pytest.raises(numba.TypingError):
        kernel(add_one)(3, out=np.zeros(2))
