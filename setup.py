"""Installs fomo_ros. colcon runs this file itself, and pip through build_support/backend.py.

The metadata is here, not in pyproject.toml, because Ubuntu 22.04's setuptools 59 reads none there.
"""

import os
import runpy
from pathlib import Path

from setuptools import find_packages, setup

# Under `colcon build --symlink-install` this file is a link, in a folder that lacks the rest.
SOURCE = Path(__file__).resolve().parent


def assets(folder: str) -> list[Path]:
    """Every file under `folder` that is not Python, relative to it. Links are followed."""
    top = SOURCE / folder
    files = (
        Path(parent, name) for parent, _, names in os.walk(top, followlinks=True) for name in names
    )
    return sorted(file.relative_to(top) for file in files if file.suffix not in {".py", ".pyc"})


data_files = [
    ("share/ament_index/resource_index/packages", ["resource/fomo_ros"]),
    ("share/fomo_ros", ["package.xml"]),
    ("share/fomo_ros/launch", [f"launch/{f.name}" for f in SOURCE.glob("launch/*.launch.py")]),
    *((str("share/fomo_ros/config" / f.parent), [f"config/{f}"]) for f in assets("config")),
]

if os.environ.get("_FOMO_BUILT_BY_PIP"):
    # pip puts every script on PATH, where a name such as `camera` does not belong.
    scripts = ["fomo = fomo_ros.cli.main:main"]
    requirements = runpy.run_path(str(SOURCE / "build_support" / "requirements.py"))
    install_requires = requirements["runtime_requirements"]()
    extras_require = requirements["extras"]()
else:
    # colcon puts scripts where `ros2 run` looks (see setup.cfg), and bin/ on PATH.
    nodes = runpy.run_path(str(SOURCE / "fomo_ros/hosts/bringup/executables.py"))["MODULES"]
    scripts = [f"{name} = fomo_ros.hosts.bringup.executables:main" for name in nodes]
    data_files += [("bin", ["resource/fomo"]), ("lib/fomo_ros", ["resource/fomo"])]
    install_requires = []  # rosdep installs what package.xml lists.
    extras_require = {"test": ["pytest"]}

packages = find_packages(include=["fomo", "fomo.*", "fomo_ros", "fomo_ros.*"])
package_data = {name: [str(file) for file in assets(name)] for name in ("fomo", "fomo_ros")}
package_dir = {}
if (SOURCE / "fomo_ros" / "config").is_file():  # on Windows, git makes a text of that link
    package_data["fomo_ros"].remove("config")
    packages.append("fomo_ros.config")
    package_dir["fomo_ros.config"] = "config"
    package_data["fomo_ros.config"] = [str(file) for file in assets("config")]

setup(
    name="fomo_ros",
    version=runpy.run_path(str(SOURCE / "fomo_ros" / "__init__.py"))["__version__"],
    description="Lets an AI agent or any ROS 2 client drive a real robot without hurting it",
    author="fomo_ros contributors",
    license="MIT",
    python_requires=">=3.10",
    packages=packages,
    package_dir=package_dir,
    package_data=package_data,
    data_files=data_files,
    entry_points={"console_scripts": scripts},
    install_requires=install_requires,
    extras_require=extras_require,
    zip_safe=False,
)
