"""Every call that writes a file does it in the same careful way."""

import errno
import io
import os
import stat

import pytest
from samples import frame

from softlink import Linker, to_sheet

posix = pytest.mark.skipif(os.name == "nt", reason="POSIX paths and permissions")


@pytest.fixture(scope="module", params=["save", "to_sheet"])
def write(request):
    linker = Linker("name").fit(frame("Oak Mill Bakery", "Oak Hill Bakery"))
    return linker.save if request.param == "save" else lambda path: to_sheet(linker.audit(1), path)


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.xlsx"
    path.write_text("answers")
    return path


def contents(folder):
    return [file.read_text() for file in folder.iterdir()]


def failing(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize("step", ["os.fsync", "pathlib.Path.touch", "pathlib.Path.replace"])
@pytest.mark.parametrize(("number", "kind"), [(errno.ENOSPC, OSError), (errno.EACCES, PermissionError)])
def test_a_failure_names_the_users_path_and_leaves_the_old_file(write, old, monkeypatch, step, number, kind):
    monkeypatch.setattr(step, failing(OSError(number, os.strerror(number), "draft.tmp")))
    with pytest.raises(kind, match=os.strerror(number)) as caught:
        write(old)
    assert f"path={str(old)!r}" in str(caught.value)
    assert ".tmp" not in str(caught.value)
    assert (caught.value.errno, contents(old.parent)) == (number, ["answers"])


def test_an_interrupt_leaves_the_old_file(write, old, monkeypatch):
    monkeypatch.setattr("os.fsync", failing(KeyboardInterrupt()))
    with pytest.raises(KeyboardInterrupt):
        write(old)
    assert contents(old.parent) == ["answers"]


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")], ids=repr)
def test_a_sheet_that_fails_half_way_leaves_the_old_one(old, monkeypatch, error):
    def save_half(_, file):
        file.write(b"PK")
        raise error

    monkeypatch.setattr("openpyxl.Workbook.save", save_half)
    with pytest.raises(type(error)):
        to_sheet(Linker("name").fit(frame("Oak")).review(), old)
    assert contents(old.parent) == ["answers"]


@posix
def test_the_home_folder_a_link_and_permissions_are_respected(write, old, monkeypatch):
    monkeypatch.setenv("HOME", str(old.parent))
    link = old.with_name("link.xlsx")
    link.symlink_to(old)
    old.chmod(0o600)
    write("~/link.xlsx")
    assert link.is_symlink()
    assert old.read_bytes()[:2] in (b"PK", b"\x1f\x8b")
    assert stat.S_IMODE(old.stat().st_mode) == 0o600


@posix
@pytest.mark.parametrize(
    ("path", "kind", "message"),
    [
        ("nowhere/new.xlsx", FileNotFoundError, "folder that does not exist"),
        ("~no such user/new.xlsx", FileNotFoundError, "folder that does not exist"),
        ("old.xlsx/new.xlsx", FileNotFoundError, "folder that does not exist"),
        ("folder.xlsx", IsADirectoryError, "Name a file"),
        ("old.xlsx", PermissionError, "read-only"),
        ("loop.xlsx", OSError, "symbolic links"),
        pytest.param("long" * 100 + ".xlsx", OSError, "too long", id="long"),
        pytest.param("nu\0ll.xlsx", ValueError, "null character", id="null"),
    ],
)
def test_a_bad_path_is_named(write, old, monkeypatch, path, kind, message):
    monkeypatch.chdir(old.parent)
    os.mkdir("folder.xlsx")
    os.symlink("loop.xlsx", "loop.xlsx")
    old.chmod(0o444)
    with pytest.raises(kind, match=message) as caught:
        write(path)
    assert f"path={path!r}" in str(caught.value)
    assert sorted(os.listdir()) == ["folder.xlsx", "loop.xlsx", "old.xlsx"]


@pytest.mark.parametrize("path", [None, 3, io.StringIO()], ids=lambda path: type(path).__name__)
def test_what_is_no_path_is_refused(write, path):
    with pytest.raises(TypeError, match="path must be a string"):
        write(path)
