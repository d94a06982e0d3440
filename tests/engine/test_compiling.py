"""The first run: compiling side by side, and the cache."""

import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest

import sgsandbox as sg
from sgsandbox.engine.compile.compiler import compile_grammar
from sgsandbox.engine.needed_kernels import needed_kernels
from sgsandbox.kernels import cache
from sgsandbox.kernels.jit import KERNELS
from sgsandbox.resources import gallery
from sgsandbox.world.kernel_examples import signatures

# Uses the smallest kernel. It prints how often this process itself compiled it, and the progress that was reported.
SCRIPT = """
import contextlib, sys
import numpy as np
from sgsandbox.kernels.compilers import Compilers
from sgsandbox.spatial.hash_grid import SLOT, rehash
told = []
Compilers.reporting = lambda: contextlib.nullcontext(lambda task, fraction: told.append(fraction))
{}
slots = np.zeros(128, SLOT)
rehash(np.array([(5, 1, 7)], SLOT), slots)
assert slots["first"].sum() == 7 and told == sorted(told)
print(sum(rehash.stats.cache_misses.values()), told[-1:])
"""


def start(root, change="", **settings):
    environment = (
        os.environ | {"NUMBA_CACHE_DIR": str(root), "NUMBA_NUM_THREADS": "1", "SGSANDBOX_KIT_ENGINE": ""} | settings
    )
    return subprocess.Popen(
        [sys.executable, "-c", SCRIPT.format(change)], env=environment, stdout=subprocess.PIPE, text=True
    )


def run(*given, **settings):
    return start(*given, **settings).communicate()[0].strip()


def test_other_processes_fill_the_cache_and_a_damaged_file_is_replaced(tmp_path):
    both = [start(tmp_path), start(tmp_path)]
    assert sorted(each.communicate()[0].strip() for each in both)[0] == "0 [1.0]"
    assert [each.returncode for each in both] == [0, 0]
    (stored,) = tmp_path.rglob("*rehash*")
    stored.write_bytes(stored.read_bytes()[:-9])
    assert [run(tmp_path), run(tmp_path)] == ["1 []", "0 []"]


def test_with_no_writable_home_and_no_other_process_it_compiles_here_and_keeps_that(tmp_path):
    (tmp_path / "home").write_text("No folder can be made in a file.")
    given = tmp_path / "home" / "cache", "sys.executable += '-missing'"
    assert [run(*given, TMPDIR=str(tmp_path))[0] for _ in range(2)] == ["1", "0"]
    assert len(list(tmp_path.glob("sgsandbox-*/*/*.kernel"))) == 1


def test_a_compiler_ends_after_a_killed_program(tmp_path):
    with start(tmp_path) as program:
        while not (children := psutil.Process(program.pid).children(recursive=True)):
            time.sleep(0.02)
        program.kill()

    def lives(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 120
    while any(map(lives, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(lives, children))


def test_only_old_caches_are_cleared(tmp_path):
    files = {"0" * 16: "a.kernel", "1" * 16: "stages/a.nbi", "2" * 16: "thesis.txt", "3" * 16: "a.kernel", "a": "a.nbi"}
    for folder, name in files.items():
        (tmp_path / folder / name).parent.mkdir(parents=True)
        (tmp_path / folder / name).touch()
        days = cache.KEPT_DAYS + (-1 if folder == "3" * 16 else 1)
        os.utime(tmp_path / folder, (time.time() - days * 86_400,) * 2)
    cache.clear_old_folders(tmp_path)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["2" * 16, "3" * 16, "a"]


def test_a_kits_engine_is_only_read_and_what_is_damaged_in_it_is_compiled_once(tmp_path):
    kit, home = tmp_path / "kit", tmp_path / "home"
    rehash = KERNELS["spatial.hash_grid.rehash"]
    rehash.compile(signatures()[rehash])
    original = next(path for folder in cache.filled_folders() for path in folder.glob("*rehash*"))
    (stored := kit / original.parent.name / original.name).parent.mkdir(parents=True)
    shutil.copy(original, stored)
    assert run(home, SGSANDBOX_KIT_ENGINE=str(kit)) == "0 []" and not any(home.rglob("*.kernel"))
    stored.write_bytes(b"damaged")
    os.utime(stored.parent, (0, 0))
    assert [run(home, SGSANDBOX_KIT_ENGINE=str(kit)) for _ in range(2)] == ["1 []", "0 []"]
    assert stored.read_bytes() == b"damaged" and stored.parent.stat().st_mtime == 0


def test_a_library_can_cache_although_its_folder_and_the_home_are_read_only(tmp_path):
    (tmp_path / "__pycache__").write_text("No folder can be made in a file.")
    (tmp_path / "library.py").write_text("import numba\n@numba.njit(cache=True)\ndef one(): return 1")
    home = str(tmp_path / "__pycache__")
    settings = {"NUMBA_CACHE_DIR": home, "XDG_CACHE_HOME": home, "TMPDIR": str(tmp_path)}
    program = "from sgsandbox.kernels import cache; cache.share_writable_root(); import library; library.one()"
    subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path.append({str(tmp_path)!r}); {program}"],
        env=os.environ | settings,
        check=True,
    )
    assert any(tmp_path.glob("sgsandbox-*/*/library.one*"))


def test_every_kernel_is_called_with_the_types_that_it_is_compiled_for_beforehand():
    for name in gallery():
        world = sg.World(sg.load(name))
        world.step(2)
        world.restore(world.snapshot())
    world.metrics()
    declared = signatures()
    assert set(declared) == set(KERNELS.values())
    assert [name for name, each in KERNELS.items() if set(each.signatures) - {declared[each]}] == []


@pytest.mark.parametrize(
    ("name", "further"),
    [
        ("tree", {"evaluate_rules"}),
        ("vicsek", {"sense", "update_trees", "commit_moves"}),
    ],
)
def test_a_grammar_waits_only_for_what_it_uses(name, further):
    needed = {each.py_func.__name__ for each in needed_kernels(compile_grammar(sg.load(name)))}
    of_grid = {"locate_agents", "build_neighbour_grid", "fill_entries"}
    assert needed == {"enter", "commit", "move", "compute_solids", "call_stages", *of_grid, *further}
