import pytest

from support.rig import Rig


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path)


@pytest.fixture
def upright(rig):
    rig.raise_arm()
    return rig
