"""pip's build backend: setuptools, plus the compiled interfaces for an install on the ros-* wheels.

colcon never comes this way; it runs setup.py directly.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import warnings
from pathlib import Path
from typing import Any

from setuptools import build_meta

from build_support import interfaces
from build_support.requirements import Kind, install_kind, interface_requirements

Settings = dict[str, Any] | None

os.environ["_FOMO_BUILT_BY_PIP"] = "1"

build_sdist = build_meta.build_sdist
prepare_metadata_for_build_wheel = build_meta.prepare_metadata_for_build_wheel
prepare_metadata_for_build_editable = build_meta.prepare_metadata_for_build_wheel


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:
    if install_kind() is Kind.WHEELS:
        interfaces.require_compiler()
    return interface_requirements() if _builds_interfaces() else []


get_requires_for_build_editable = get_requires_for_build_wheel


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    name = build_meta.build_wheel(wheel_directory, config_settings, metadata_directory)
    return _with_interfaces(Path(wheel_directory, name)).name


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    warnings.filterwarnings("ignore", "Editable installation")  # pip would print its ten lines
    name = build_meta.build_editable(wheel_directory, config_settings, metadata_directory)
    return _with_interfaces(Path(wheel_directory, name)).name


def _builds_interfaces() -> bool:
    # `make setup` skips them here and builds them itself, so that it can rebuild just one.
    return install_kind() is Kind.WHEELS and not os.environ.get("_FOMO_SKIP_INTERFACES")


def _with_interfaces(pure_wheel: Path) -> Path:
    """Replace a pure wheel by a platform wheel that also holds the built interface packages."""
    if not _builds_interfaces():
        return pure_wheel
    with tempfile.TemporaryDirectory() as scratch:
        _wheel_tool("unpack", "--dest", scratch, str(pure_wheel))
        (root,) = Path(scratch).iterdir()
        works = {source: Path(scratch, source.name) for source in interfaces.packages()}
        for stage in interfaces.build(works):
            for file in interfaces.staged_files(stage):
                if file.is_relative_to(interfaces.SITE_PACKAGES):
                    target = root / file.relative_to(interfaces.SITE_PACKAGES)
                else:
                    target = root / f"{root.name}.data" / "data" / file
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(stage / file, target)
        python = f"cp{sysconfig.get_config_var('py_version_nodot')}"
        tag = f"{python}-{python}-linux_x86_64"
        (root / f"{root.name}.dist-info" / "WHEEL").write_text(
            f"Wheel-Version: 1.0\nGenerator: fomo_ros\nRoot-Is-Purelib: false\nTag: {tag}\n"
        )
        _wheel_tool("pack", "--dest-dir", str(pure_wheel.parent), str(root))
    pure_wheel.unlink()
    return pure_wheel.with_name(f"{root.name}-{tag}.whl")


def _wheel_tool(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "wheel", *arguments], check=True)
