"""Faults from public reports: whether `check` names the cause, and what its remedy does when it is pasted."""

import json
import os
import re
import shutil
import subprocess

from environments import reported, unseen
from environments.install import FOLDER, UV, UV_SETTINGS, install
from environments.test_environments import A100, each
from simulator import BUILD

BROKEN = reported.BROKEN + unseen.BROKEN
# These import, and fail only when the user's code calls something.
BEYOND_IMPORT = {
    "trainer-without-accelerate",
    "easyocr-under-pillow-10",
    "the-other-whisper",
    "tensorflow-2-for-code-of-1",
    "xgboost-older-than-scikit-learn",
    "datasets-older-than-fsspec",
}
# For these there is no remedy, or no newer release for ours to find.
UNMENDED = {
    "addons-under-keras-3",
    "basicsr-older-than-torchvision",
    "diffusers-newer-than-torch",
    "lightning-2-for-code-of-1",
    "moviepy-2-for-code-of-1",
    "peft-newer-than-transformers",  # a second fault lies behind the first
}
IMPORT_ALL = """
import importlib.metadata, re, sys
for module, owners in sorted(importlib.metadata.packages_distributions().items()):
    if module.isidentifier() and module[0] != "_" and {re.sub("[_.]", "-", one.lower()) for one in owners} & set(sys.argv):
        try:
            if __import__(module).__file__:  # a stray folder in a wheel has none
                print("imports", module)
        except BaseException:
            pass
"""


class Shell:
    """A user's shell, with an environment active, in a folder of its own."""

    def __init__(self, case, prefix, folder):
        self.case, self.prefix, self.folder = case, prefix, folder
        for name, text in case.files.items():
            (folder / name).write_text(text)
        self.env = (
            os.environ
            | UV_SETTINGS
            | {name: one.format(extra=prefix / "extra") for name, one in case.env.items()}
        )
        self.env |= {"VIRTUAL_ENV": str(prefix), "PATH": f"{prefix}/bin:{UV.parent}:{os.environ['PATH']}"}
        self.env |= {
            "HF_HUB_OFFLINE": "1",
            "HF_HOME": str(folder / "hub"),
            "GRADIO_ANALYTICS_ENABLED": "False",
        }

    def run(self, *command, after="true", **options):
        script = f'{{ {after}; }} >&2 && exec "$@"'
        options |= {"env": self.env, "cwd": self.folder, "capture_output": True, "text": True}
        return subprocess.run(["sh", "-c", script, "sh", *command], **options)

    def trial(self, **options):
        return self.run("python", "-c", self.case.trial or f"import {self.case.package}", **options)

    def load(self):
        done = self.run(BUILD / "bin/gpudibs", "check", self.case.package, "--gpu", "8.0", "--json")
        return json.loads(done.stdout)["targets"][0]["load"]

    def what_works(self):
        """The case's own packages that import, and the pins that are broken."""
        names = re.findall(r"([\w-]+)==", " ".join(self.case.steps))
        imported = re.findall("^imports (.*)", self.run("python", "-c", IMPORT_ALL, *names).stdout, re.M)
        pins = re.findall(r"package `(.*?)` requires `([\w.-]+)", self.run("uv", "pip", "check").stderr)
        # uv does not know that tensorflow-cpu is a tensorflow.
        return set(imported), {(asker, wanted) for asker, wanted in pins if f"{wanted}-cpu" not in names}


@each([case for case in BROKEN if case.name not in BEYOND_IMPORT])
def test_the_cause_is_named_and_the_remedy_does_no_harm(case, tmp_path):
    before = Shell(case, install(case), tmp_path)
    load = before.load()
    assert load["verdict"] == "wont-load"
    assert [word for word in case.cause if word not in load["detail"].lower()] == [], load["detail"]
    command = re.search("`(.*?)`", load["remedy"] or "")
    if not command:
        assert case.name in UNMENDED
        return

    imported, broken_pins = before.what_works()
    prefix = FOLDER / f"{case.name}.mended"
    shutil.rmtree(prefix, ignore_errors=True)
    shutil.copytree(before.prefix, prefix, symlinks=True, copy_function=os.link)
    after = Shell(case, prefix, tmp_path)
    done = after.trial(after=command[1])
    still_imported, now_broken = after.what_works()
    shutil.rmtree(prefix)
    assert (imported - still_imported, now_broken - broken_pins) == (set(), set()), command[1]
    assert (done.returncode == 0) == (case.name not in UNMENDED), f"{command[1]}\n{done.stderr[-2000:]}"


@each([case for case in BROKEN if case.name in BEYOND_IMPORT])
def test_a_fault_beyond_the_import_is_not_found(case, tmp_path):
    shell = Shell(case, install(case), tmp_path)
    assert case.error in shell.trial().stderr
    assert shell.run("python", "-c", f"import {case.package}").returncode == 0
    assert shell.load()["verdict"] == "loads"


@each(reported.HEALTHY)
def test_a_healthy_stack_raises_no_alarm(case, tmp_path):
    shell = Shell(case, install(case), tmp_path)
    assert shell.load()["verdict"] == "loads"
    doctor = [BUILD / "bin/gpudibs", "doctor", "--from", "-", "--python", shell.prefix]
    done = shell.run(*doctor, input=A100)
    assert done.returncode == 0, done.stdout
