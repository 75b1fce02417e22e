import pytest
from simulator import BUILD


@pytest.fixture
def installed(sim):
    """gpudibs under a prefix, which pkg-config and the loader can find."""
    prefix = sim.folder / "prefix"
    sim.execute(["cmake", "--install", BUILD, "--prefix", prefix])
    (folder,) = prefix.glob("lib*")
    sim.env["PKG_CONFIG_PATH"] = f"{folder}/pkgconfig"
    sim.env["LD_LIBRARY_PATH"] += f":{folder}"
    return prefix
