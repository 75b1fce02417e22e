"""Jobs from a spreadsheet's rows, and from lines that were pasted from a shell script."""

import pytest
from sweeps import states, write_jobs

COMMAND = ["--", "echo", "{lr}", "{batch_size}"]


def listed(sim, content, *options, code=0):
    (sim.folder / "rows.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    result = sim.run("sweep", "--dry-run", "--rows", "rows.csv", *(options or COMMAND), code=code)
    return result.stderr if code else result.stdout.splitlines()


@pytest.mark.parametrize(
    "content",
    [
        "lr,batch_size\n0.1,32\n1e-05,64",
        "\ufefflr,batch_size\r\n0.1,32\r\n1e-05,64\r\n",
        "lr\tbatch_size\r\n0.1\t32\r\n1e-05\t64\r\n".encode("utf-16"),
        "sep=;\nlr;batch_size\n0,1;32\n1e-05;64\n",
        "Runs for Monday,,\n,,\n LR , Batch Size ,\n0.1, 32,\n\n,,\n1e-05,64,\n,,\n",
        '"notes","batch_size","lr"\n"two\nlines, ""quoted""","32","0.1"\n5" disk,64,1e-05\n',
        "lr,batch_size\r0.1,32\r1e-05,64\r",
    ],
)
def test_rows_are_read_as_spreadsheets_save_them(sim, content):
    assert listed(sim, content) == ["echo 0.1 32", "echo 1e-05 64"]


def test_rows_go_with_a_grid_and_keep_a_quoted_list(sim):
    options = ["--grid", "seed=1..2", "--", "echo", "{layers}", "{seed}"]
    assert listed(sim, 'layers;x\n"64,128";1\n8;2\n', *options) == [
        "echo 64,128 1",
        "echo 64,128 2",
        "echo 8 1",
        "echo 8 2",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("lr,batch\n0.1,32\n", "has {batch_size}, but there is no such column in 'lr, batch'"),
        ("0.1,32\n", "need a row of names"),
        ("", "no such column"),
        ("lr,batch_size\n", "no rows"),
        ("lr,batch_size\n0,1,32\n", "line 2 has 3 cells"),
        ("lr,batch_size\n0.1,32\nTotal\n", "line 3 has 1 cell"),
        ('lr,batch_size\n1,"2\n3,4\n', "line 2 opens a quote"),
        ("lr,lr,batch_size\n1,2,3\n", "two columns"),
        (b"PK\3\4\0\0", "Save it as CSV"),
    ],
)
def test_bad_rows_are_named(sim, content, cause):
    assert cause in listed(sim, content, code=2)


@pytest.mark.parametrize(
    ("lines", "commands"),
    [
        (["a &", "b 2>&1 & # note", "wait", "wait $!;"], ["a", "b 2>&1"]),
        (["a & wait", "b & sleep 5", "c & disown"], ["a", "b", "c"]),
        (
            [
                "exit 3",
                "a && sleep 1",
                "a &>log",
                "a '&'",
                "a \\&",
                "a $(b &)",
                "cd x && a",
                "X=1 a",
                "export >saved",
            ],
            None,
        ),
        (["a \\", "  # --old 1 \\", "  --new 2"], ["a --new 2"]),
        (
            ["a \\", "  # the rate", "  --lr 2 \\ # small", "  --seed 3 # lucky \\", "  --last"],
            ["a --lr 2 --seed 3 --last"],
        ),
        (["a \\", "  # --old 1", "b"], ["a ", "b"]),
        (["a '#' \\", "  x#y &"], ["a '#' x#y"]),
    ],
)
def test_lines_from_a_script(sim, lines, commands):
    write_jobs(sim, *lines)
    assert sim.out("sweep", "--dry-run", "jobs.txt").splitlines() == (commands or lines)


def test_a_trailing_ampersand_hides_no_failure(sim):
    write_jobs(sim, "false &", "true &", "wait")
    assert states(sim.json("sweep", "jobs.txt", code=1)) == ["failed", "done"]


@pytest.mark.parametrize(
    "line",
    [
        "cd work",
        "export A=$(b; c) # x",
        "A='1 2'",
        "cd a; export B=1",
        "conda activate x",
        "cd a >/dev/null || exit 1",
    ],
)
def test_a_line_with_no_effect_is_refused_before_anything_runs(sim, line):
    write_jobs(sim, "touch ran", "", line)
    assert "line 3" in sim.run("sweep", "jobs.txt", code=2).stderr
    assert not (sim.folder / "ran").exists()
