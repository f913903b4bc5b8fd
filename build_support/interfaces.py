"""Builds the interface packages under msg/ against the ros-* wheels, with CMake and no colcon.

Each package is installed into a staging prefix of its own. The build backend packs those into the
wheel; `python -m build_support.interfaces` copies them into the running environment instead.
"""

import compileall
import filecmp
import hashlib
import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from build_support.requirements import Kind, install_kind

MSG = Path(__file__).resolve().parents[1] / "msg"
PYTHON_ONLY = Path(__file__).resolve().with_name("python_only.cmake")
SITE_PACKAGES = Path("lib", f"python{sysconfig.get_python_version()}", "site-packages")
INTERFACE_KINDS = ("msg", "srv", "action")


def packages() -> list[Path]:
    """The source folders that hold interfaces. None of them depends on another."""
    folders = sorted(manifest.parent for manifest in MSG.rglob("package.xml"))
    return [folder for folder in folders if _interface_files(folder)]


def require_compiler() -> None:
    """Stop at once, and in plain words, where CMake would stop later."""
    needs = {
        "a C compiler": shutil.which(os.environ.get("CC", "cc").split()[0]),
        "a C++ compiler": shutil.which(os.environ.get("CXX", "c++").split()[0]),
        "Python's headers": Path(sysconfig.get_path("include"), "Python.h").exists(),
    }
    if missing := [need for need, found in needs.items() if not found]:
        raise SystemExit(
            f"Building the ROS interfaces needs {' and '.join(missing)}. "
            "On Debian or Ubuntu: sudo apt install build-essential python3-dev"
        )


def build(works: Mapping[Path, Path]) -> list[Path]:
    """Build each source in its work folder, reusing what is there. Returns the staging prefixes."""
    prefix = _wheel_prefix()
    _repair_include_paths(prefix)
    with ThreadPoolExecutor(os.cpu_count()) as pool:  # CMake configures on one core
        return list(pool.map(lambda source: _build(source, works[source], prefix), works))


def _build(source: Path, work: Path, prefix: Path) -> Path:
    print(f"Building {source.name}\n", end="", flush=True)
    stage = work / "stage"
    shutil.rmtree(stage, ignore_errors=True)
    environment = {
        **os.environ,
        "AMENT_PREFIX_PATH": str(prefix),
        "CMAKE_PREFIX_PATH": str(prefix),
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
    }
    settings = {
        "BUILD_TESTING": "OFF",
        "CMAKE_C_FLAGS": "-O1",
        "CMAKE_CXX_FLAGS": "-O1",
        "CMAKE_INSTALL_PREFIX": stage,
        "CMAKE_PROJECT_INCLUDE": PYTHON_ONLY,
        "PYTHON_INSTALL_DIR": SITE_PACKAGES,
        "Python3_EXECUTABLE": sys.executable,
    }
    definitions = [f"-D{name}={value}" for name, value in settings.items()]
    folder = str(work / "cmake")
    for arguments in (
        ["-S", str(source), "-B", folder, "-G", "Ninja", *definitions],
        ["--build", folder],
        ["--install", folder, "--strip"],
    ):
        step = subprocess.run(
            ["cmake", *arguments], env=environment, capture_output=True, text=True, check=False
        )
        if step.returncode:
            raise SystemExit(f"{step.stdout}{step.stderr}\n{source} did not build; see above.")
    return stage


def staged_files(stage: Path) -> list[Path]:
    """The files of a staging prefix, relative to it."""
    files = (path for path in stage.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return sorted(path.relative_to(stage) for path in files)


def update_environment(prefix: Path, sources: list[Path]) -> None:
    """Bring the interfaces in `prefix` up to date. A failed build leaves the old ones working."""
    works = {source: prefix / "interfaces" / source.name for source in sources}
    digests = {source: _digest(source) for source in sources}
    stale = {
        source: work
        for source, work in works.items()
        if not (work / "digest").exists() or (work / "digest").read_text() != digests[source]
    }
    if not stale:
        return
    require_compiler()
    for (source, work), stage in zip(stale.items(), build(stale), strict=True):
        stamp, manifest = work / "digest", work / "installed"
        stamp.unlink(missing_ok=True)
        before = manifest.read_text().splitlines() if manifest.exists() else []
        files = staged_files(stage)
        for file in files:
            _replace(stage / file, prefix / file)
            compileall.compile_file(prefix / file, quiet=2)  # or every node's start might
        for leftover in set(map(Path, before)) - set(files):
            (prefix / leftover).unlink(missing_ok=True)
        manifest.write_text("\n".join(map(str, files)))
        stamp.write_text(digests[source])


def _interface_files(source: Path) -> list[Path]:
    return sorted(file for kind in INTERFACE_KINDS for file in source.glob(f"{kind}/*.{kind}"))


def _digest(source: Path) -> str:
    recipe = [source / "package.xml", source / "CMakeLists.txt", *source.parent.glob("*.cmake")]
    files = [PYTHON_ONLY, *recipe, *_interface_files(source)]
    contents = [(file.name, file.read_bytes()) for file in files]
    return hashlib.sha256(repr(contents).encode()).hexdigest()


def _replace(new: Path, target: Path) -> None:
    """Swap by renaming: a running process keeps the library that it has mapped."""
    if target.exists() and filecmp.cmp(new, target, shallow=False):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    Path(shutil.copy(new, f"{target}.new")).replace(target)


def _wheel_prefix() -> Path:
    """The ament prefix that the wheels form. Under pip's build isolation it is not sys.prefix."""
    site_packages = importlib.metadata.distribution("ros-ament-cmake").locate_file("")
    return Path(str(site_packages)).resolve().parents[2]


def _repair_include_paths(prefix: Path) -> None:
    """The wheels name the Python and numpy headers of the machine that built them."""
    import numpy as np  # Not there yet when the backend is first imported.

    for export in prefix.glob("share/*/cmake/*generator_pyExport.cmake"):
        text = export.read_text()
        repaired = re.sub(r'/[^;"]*/numpy/_?core/include', lambda _: np.get_include(), text)
        repaired = re.sub(
            r'/[^;"]*/include/python3\.\d+', lambda _: sysconfig.get_path("include"), repaired
        )
        if repaired != text:
            export.unlink()  # uv hard-links it from a cache that other environments share.
            export.write_text(repaired)


if __name__ == "__main__" and install_kind() is Kind.WHEELS:
    update_environment(Path(sys.prefix), packages())
