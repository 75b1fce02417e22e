"""Failed imports of pure Python: the cause that the records give, and the one remedy."""

import json

import pytest
from libraries import Site
from simulator import not_under_qemu

pytestmark = not_under_qemu("Python is the host's")

GUESS = "; that mends it only if there is a newer release that fits"


@pytest.fixture
def site(sim):
    return Site(sim)


def test_a_missing_name_gives_the_two_packages_that_clash(site):
    site.package("hub", "2.0")
    site.package("models", "1.0", "from hub import download", requires=["hub>=1.4"])
    site.package("app", "3.0", "import models", requires=["models"])
    detail, remedy = site.verdict("app")
    assert detail == (
        "models does not load: ImportError: cannot import name 'download' from 'hub', at models/__init__.py:1"
        " (models 1.0); it clashes with hub 2.0"
    )
    assert remedy == "Run `pip install --upgrade models hub==2.0`" + GUESS


def test_a_provider_that_may_be_too_old_moves_too_but_within_its_major_version(site):
    site.package("hub", "4.1")
    site.package("models", "1.0", "import hub; hub.download", requires=["hub"])
    assert site.verdict("models")[1].startswith("Run `pip install --upgrade models 'hub<5'`")
    site.package("other", "1.0", requires=["hub==4.1"])
    assert site.verdict("models")[1].startswith("Run `pip install --upgrade models hub==4.1`")


def test_the_caller_is_the_asker_when_a_function_raises(site):
    site.package("proto", "4.0", "def make(): raise TypeError('it was removed in Proto v4.0.')")
    site.package("board", "1.0", "import proto; proto.make()")
    detail, remedy = site.verdict("board")
    assert detail.endswith("at board/__init__.py:1 (board 1.0); it clashes with proto 4.0")
    assert remedy == "Run `pip install 'proto<4.0'`, which downgrades proto from 4.0"


def test_the_provider_of_a_bad_call_is_found_from_the_line(site):
    site.package("client", "2.0", "def connect(): pass")
    site.package("api", "1.0", "from client import connect\nconnect(proxies=1)")
    assert site.verdict("api")[0].endswith("it clashes with client 2.0")


def test_the_root_cause_is_given_and_not_a_fallback_that_was_tried_first(site):
    source = """
        try:
            import fast
        except ImportError:
            try:
                1 / 0
            except ArithmeticError:
                raise RuntimeError("see above")
    """
    site.package("wraps", "1.0", source)
    detail, remedy = site.verdict("wraps")
    assert detail.startswith("ZeroDivisionError: division by zero, at wraps/__init__.py:6")
    assert detail.endswith('which reports "RuntimeError: see above"')
    assert remedy == ""


def test_with_no_known_remedy_none_is_offered(sim, site):
    site.package("torch", "2.2.2")
    site.package("ao", "0.13.0", "from torch import warn_once")
    assert "it clashes with torch 2.2.2\n  no remedy is known to work" in sim.out(
        "check", "ao", "--python", site.python, code=1
    )


def test_a_broken_pin_explains_a_failure_and_is_otherwise_a_warning(site):
    site.package("hub", "1.2.3", "def new(): pass")
    site.package("middle", "1.0", requires=["hub<1; extra == 'net'", "absent; sys_platform == 'win32'"])
    site.package("app", "1.0", "import hub", requires=["middle[net]"])
    report = site.check("app")
    assert report["load"]["verdict"] == "loads"
    assert [one for one in report["warnings"] if "requires" in one] == [
        f"app: middle 1.0 requires hub<1, and hub 1.2.3 is installed. Run `{site.python} -m pip install 'hub<1'`,"
        " which downgrades hub from 1.2.3"
    ]
    site.write("app/__init__.py", "from hub import old")
    detail, remedy = site.verdict("app")
    assert detail.endswith("middle 1.0 requires hub<1, and hub 1.2.3 is installed")
    assert remedy.startswith("Run `pip install 'hub<1'`")


def test_another_build_of_a_package_meets_a_requirement(site):
    site.package("vision-headless", "4.0")
    site.package("app", "1.0", requires=["vision>=4"])
    assert [one for one in site.check("app")["warnings"] if "requires" in one] == []


def test_a_remedy_leaves_a_gpu_build_in_place_of_the_cpus(site):
    site.package("runtime-gpu", "1.22")
    site.package("hub", "2.0")
    site.package("speech", "1.0", "from hub import gone", requires=["runtime", "hub>=1"])
    assert site.verdict("speech")[1].startswith(
        "Run `pip install --upgrade speech hub==2.0 && pip uninstall -y runtime"
        " && pip install --force-reinstall --no-deps runtime-gpu==1.22`"
    )


def test_a_package_that_bounds_what_might_move_is_named(site):
    site.package("array", "1.26")
    site.package("hub", "2.0")
    site.package("models", "1.0", "from hub import gone", requires=["array", "hub>=1"])
    site.package("bounded", "3.0", requires=["array<2"])
    site.package("unbounded", "3.0", requires=["array>=1"])
    assert site.verdict("models")[1].startswith("Run `pip install --upgrade models hub==2.0 bounded==3.0`")


def test_a_version_that_the_message_asks_for(site):
    site.package("core", "2.2.0")
    site.package("detect", "1.0", "assert False, 'core==2.2.0 is used. Please install core>=2.0, <2.2.'")
    assert site.verdict("detect")[1].startswith("Run `pip install 'core>=2.0,<2.2'`")


@pytest.mark.parametrize(
    ("module", "requires", "remedy"),
    [
        ("yaml", ["PyYAML>=6"], "Run `pip install 'pyyaml>=6'`"),
        (
            "PIL",
            ["pillow"],
            "Run `pip install pillow`; that mends it only if the module is among what it installs",
        ),
        ("inhouse", ["inhouse @ git+file:///inhouse"], ""),
        ("plots", ["plots>=2; extra == 'all'"], "Run `pip install 'plots>=2'`"),
        ("undeclared", [], ""),  # anybody could have that name on PyPI
    ],
)
def test_a_module_that_is_not_installed(site, module, requires, remedy):
    site.package("app", "1.0", f"import {module}", requires=requires)
    assert site.verdict("app")[1] == remedy


def test_the_files_of_a_package_went_with_its_twin(site):
    site.install("opencv-python-headless", "4.10", site.write("cv2/__init__.py"))
    (site.folder / "cv2/__init__.py").unlink()
    (site.folder / "cv2").rmdir()
    detail, remedy = site.verdict("cv2")
    assert "opencv-python-headless 4.10 installed cv2/__init__.py, and it has been deleted" in detail
    assert remedy == "Run `pip install --force-reinstall --no-deps opencv-python-headless==4.10`"


@pytest.mark.parametrize(
    ("version", "remedy"),
    [
        ("2.5.1+cu121", "--torch-backend=cu121 --force-reinstall --no-deps torch==2.5.1+cu121`"),
        ("2.5.1+git1234", ""),
    ],
)
def test_a_package_is_installed_again_only_from_where_it_came(site, version, remedy):
    site.install(
        "torch", version, site.write("torch/__init__.py", "import torch.nn"), site.write("torch/nn.py")
    )
    (site.folder / "torch/nn.py").unlink()
    given = site.verdict("torch")[1]
    assert (given.endswith(remedy), bool(given)) == (True, bool(remedy))


def test_the_package_at_fault_moves_and_not_a_torch_that_works(site):
    site.package("torch", "2.6.0")
    site.package("audio", "2.7.1", "from torch import new", requires=["torch==2.7.1"])
    assert (
        site.verdict("audio")[1]
        == "Run `pip install 'audio<2.7.1' torch==2.6.0`, which downgrades audio from 2.7.1"
    )


def test_a_remedy_breaks_no_other_packages_pin(site):
    site.package("array", "2.2")
    site.package("old", "1.0", "raise ImportError('it needs array')", requires=["array<2"])
    site.package("new", "5.0", requires=["array>=2"])
    assert site.verdict("old")[1] == "Run `pip install 'old>1.0' array==2.2`"
    site.package("pinner", "1.0", requires=["old==1.0"])
    assert site.verdict("old")[1] == (
        "Run `pip install 'array<2' 'new<5.0'`, which downgrades array from 2.2 and new from 5.0"
    )
    site.package("torch", "2.6.0", requires=["new==5.0", "old==1.0"])
    assert site.verdict("old")[1] == ""


def test_findings_with_one_cause_are_one_and_share_a_command_with_the_others(sim, site):
    site.package("triton", "3.2.0")
    for name in "hub", "proto":
        site.package(name, "2.0")
        site.package(f"uses-{name}", "1.0", f"from {name} import gone", requires=[f"{name}<2", "triton"])
    for name in "a", "b":
        site.package(name, "1.0", "import uses_hub", requires=["uses-hub"])
    first, second = site.complaints()
    assert first["evidence"].startswith("a 1.0 won't load (tried): uses_hub does not load")
    assert first["evidence"].endswith("That also stops b 1.0")
    assert second["area"] == "uses_proto"
    assert first["remedy"] == second["remedy"]
    assert sim.out("doctor", "--python", site.python, code=1).count("pip install 'hub<2' 'proto<2'`") == 1


@pytest.mark.parametrize(
    ("prefix", "installer", "lock", "command"),
    [
        ("env", "uv", "", "VIRTUAL_ENV={prefix} uv pip install 'hub<2'"),
        (".venv", "uv", "uv.lock", "uv add --project {project} 'hub<2'"),
        (".venv", "Poetry 2.1.3", "poetry.lock", "poetry -C {project} add 'hub<2'"),
        ("env", "conda", "", "conda install -p {prefix} 'the-hub<2'"),
        (".pixi/envs/default", "conda", "", "pixi add --manifest-path {project} 'the-hub<2'"),
        (".pixi/envs/default", "uv-pixi", "", "pixi add --manifest-path {project} --pypi 'hub<2'"),
    ],
)
def test_the_command_is_for_the_tool_that_made_the_environment(sim, prefix, installer, lock, command):
    site = Site(sim, prefix=prefix)
    (sim.folder / (lock or "nothing")).touch()
    site.package("hub", "2.0", installer=installer.replace("conda", "pip"))
    if installer == "conda":
        files = [str((site.folder / "hub-2.0.dist-info/RECORD").relative_to(site.prefix))]
        site.write(site.prefix / "conda-meta/the-hub-2.0-py_0.json", json.dumps({"files": files}))
    site.package("app", "1.0", "from hub import gone", requires=["hub<2"])
    assert f"`{command.format(prefix=site.prefix, project=sim.folder)}`" in site.verdict("app")[1]


def test_a_copy_from_pip_over_condas_is_named(site):
    files = [str((site.folder / "hub-1.0.dist-info/RECORD").relative_to(site.prefix))]
    site.write(site.prefix / "conda-meta/hub-1.0-py_0.json", json.dumps({"files": files}))
    site.package("hub", "2.0")
    site.package("app", "1.0", "from hub import gone")
    assert site.verdict("app")[0].endswith("it clashes with hub 2.0 (pip's, over conda's 1.0)")


def test_a_file_in_the_current_folder_that_hides_pythons_own(sim, site):
    site.package("app", "1.0", "from colorsys import rgb_to_hls")
    (sim.folder / "colorsys.py").write_text("import app")
    assert "hides Python's own colorsys" in " ".join(site.check("app", "--no-import")["warnings"])
    detail, remedy = site.verdict("app")
    assert detail.startswith("colorsys.py from the current folder hides Python's own colorsys")
    sim.execute(["sh", "-c", remedy.split("`")[1]])
    assert site.check("app")["load"]["verdict"] == "loads"
    assert (sim.folder / "my_colorsys.py").read_text() == "import app"


def test_a_script_with_a_packages_name_is_reported_and_not_run(sim, site):
    site.package("datasets", "3.5.0")
    (sim.folder / "datasets.py").write_text("open('ran', 'w')")
    assert (
        site.verdict("datasets")[0]
        == "datasets.py from the current folder hides the installed datasets 3.5.0"
    )
    assert not (sim.folder / "ran").exists()


def test_a_clone_of_the_package_is_only_named(sim, site):
    site.package("mine", "1.0")
    (sim.folder / "mine").mkdir()
    (sim.folder / "mine/__init__.py").touch()
    load = site.check("mine")["load"]
    assert (load["verdict"], load["detail"].endswith("it comes from the current folder")) == ("loads", True)


def test_the_users_site_folder_is_blamed_only_if_the_import_works_without_it(sim, site):
    config = site.prefix / "pyvenv.cfg"
    config.write_text(config.read_text().replace("= false", "= true"))
    user = Site(sim, prefix=".local")
    user.package("plugin", "0.1", "1 / 0")
    site.package("app", "1.0", "try: import plugin\nexcept ImportError: pass")
    detail, remedy = site.verdict("app")
    assert detail.startswith(f"it imports plugin from the user's site folder {user.folder}")
    assert remedy == "Run `export PYTHONNOUSERSITE=1`"
    site.write("app/__init__.py", "import plugin")
    detail, remedy = site.verdict("app")
    assert f"(plugin 0.1 from the user's site folder {user.folder})" in detail
    assert remedy == ""
