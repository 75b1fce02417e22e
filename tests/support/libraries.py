"""Small libraries from the real compiler, and a Python environment to install them in."""

import hashlib
import sys
import venv
from pathlib import Path
from textwrap import dedent


def compile_library(sim, path, source="", needs=(), rpath=None, runpath=None, versions=None, flags=()):
    """Its soname is its file's name. `needs` are paths; a source that includes a header is C++."""
    path = sim.folder / path
    path.parent.mkdir(parents=True, exist_ok=True)
    compiler = ["g++", "-xc++"] if "#include" in source else ["gcc", "-xc"]
    link = [f"-Wl,-soname,{path.name}", "-Wl,--no-as-needed", *needs, *flags]
    if rpath:
        link += [f"-Wl,--disable-new-dtags,-rpath,{rpath}"]
    if runpath:
        link += [f"-Wl,--enable-new-dtags,-rpath,{runpath}"]
    if versions:
        (sim.folder / "versions").write_text(versions)
        link += ["-Wl,--version-script,versions"]
    sim.execute([*compiler, "-", "-xnone", "-shared", "-fPIC", "-o", path, *link], input=source)
    return path


def defines(*functions):
    return "".join(f"void {name}(void) {{}}\n" for name in functions)


def calls(*functions):
    return "".join(f"void {name}(void); void calls_{name}(void) {{ {name}(); }}\n" for name in functions)


def load_report(sim, target, *options, **more):
    result = sim.json("check", target, *options, code=None, **more)
    return result["targets"][0]["load"]


class Site:
    """A real virtual environment. It holds what `install` records, as pip would."""

    def __init__(self, sim, *options, prefix="env"):
        """`options` go to each `check` and `doctor`."""
        self.sim = sim
        self.options = options
        self.prefix = sim.folder / prefix
        venv.create(self.prefix, symlinks=True)
        self.python = self.prefix / "bin/python"
        self.folder = self.prefix / "lib/python{}.{}/site-packages".format(*sys.version_info)

    def library(self, path, source="", needs=(), **options):
        needs = [self.folder / one for one in needs]
        return compile_library(self.sim, self.folder / path, source, needs, **options)

    def write(self, path, text=""):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text)
        return self.folder / path

    def opener(self, module, *libraries, first=""):
        """A package's __init__.py, which opens these files of its own."""
        lines = [f"ctypes.CDLL(__path__[0] + '/{one}')" for one in libraries]
        return self.write(f"{module}/__init__.py", "\n".join(["import ctypes", first, *lines]))

    def install(self, name, version, *files, requires=(), installer="pip", description=""):
        info = f"{name.replace('-', '_')}-{version}.dist-info"
        lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {one}" for one in requires)]
        self.write(f"{info}/METADATA", "\n".join([*lines, "", description]))
        self.write(f"{info}/INSTALLER", installer + "\n")
        self.write(f"{info}/RECORD", "".join(map(self.record_line, files)))

    def package(self, name, version, source="", **options):
        """Installs a package of one Python file."""
        self.install(
            name, version, self.write(f"{name.replace('-', '_')}/__init__.py", dedent(source)), **options
        )

    def record_line(self, path):
        content = Path(path).read_bytes()
        return (
            f"{path.relative_to(self.folder)},sha256={hashlib.sha256(content).hexdigest()},{len(content)}\n"
        )

    def import_error(self, module, **options):
        """What the real import ends with; empty if it works."""
        result = self.sim.execute([self.python, "-c", f"import {module}"], code=None, **options)
        return result.stderr.splitlines()[-1] if result.returncode else ""

    def check(self, target, *options, **more):
        answer = self.sim.json(
            "check", target, "--python", self.python, *self.options, *options, code=None, **more
        )
        return answer["targets"][0]

    def findings(self, **options):
        """doctor's findings about packages."""
        findings = self.sim.json("doctor", "--python", self.python, *self.options, code=None, **options)[
            "findings"
        ]
        return findings[[one["area"] for one in findings].index("python") :]

    def complaints(self, **options):
        return [one for one in self.findings(**options) if one["severity"] in ("warning", "error")]

    def verdict(self, target, **options):
        """The evidence and the remedy for a package that won't load. In the remedy, pip is `pip`."""
        load = self.check(target, **options)["load"]
        assert load["verdict"] == "wont-load", load
        return load["detail"], (load["remedy"] or "").replace(f"{self.python} -m ", "")
