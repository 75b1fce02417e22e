"""Prints, as SVG, the status of the example machine on a terminal. Its argument is the command's path."""

import contextlib
import html
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

CELL_WIDTH, LINE_HEIGHT, MARGIN = 8.4, 19, 16
COLOURS = {"0": "#d0d7de", "1": "#ffffff", "2": "#8b949e", "31": "#ff7b72", "32": "#56d364", "33": "#e3b341"}


@contextlib.contextmanager
def example_lab(command: str) -> Iterator[dict[str, str]]:
    """The environment of a machine with a rule and two claims."""
    with tempfile.TemporaryDirectory() as folder:
        site = Path(folder, "site.json")
        site.write_text('{"reserved": {"7": "out for repair"}}')
        env = {
            "LANG": "C.UTF-8",
            "GPUDIBS_FROM": ":demo",
            "GPUDIBS_DIR": f"{folder}/claims",
            "GPUDIBS_SITE": str(site),
        }
        with contextlib.ExitStack() as holds:
            for user, options in (
                ("vision", "--label ablation --yield"),
                ("speech", "--label notebook --mem 20G --only 2"),
            ):
                own = env | {"GPUDIBS_USER": user}
                hold = subprocess.check_output(
                    [command, "hold", "--during", "2h", *options.split()],
                    env=own,
                    stderr=subprocess.DEVNULL,
                    text=True,
                )
                holds.callback(subprocess.run, [command, "release", hold.strip()], env=own)
            yield env


def terminal_output(command: str) -> str:
    ours, theirs = os.openpty()
    drawn = b""
    with (
        example_lab(command) as env,
        subprocess.Popen([command], stdout=theirs, stderr=subprocess.DEVNULL, env=env),
    ):
        os.close(theirs)
        with contextlib.suppress(OSError):  # how a terminal ends
            while chunk := os.read(ours, 65536):
                drawn += chunk
    # Ids are random and time passes, but the picture should change only with the code.
    ids = iter(("92a6acad1f", "74d0a3c96e"))
    text = re.sub(r"\b[0-9a-f]{10}\b", lambda _: next(ids), drawn.decode())
    return re.sub(r" \ds ", " 0s ", text).replace("1h 59m", "2h 00m")


def draw_line(line: str, y: int) -> str:
    """Each word is placed by itself and bars are rectangles, so that the columns hold in any font."""
    shapes = []
    column = 0
    parts = ["0", *re.split(r"\x1b\[(\d+)m", line)]
    for style, text in zip(parts[::2], parts[1::2], strict=True):
        for word in re.finditer(r"█+|░+|[^\s█░]+", text):
            x, width, fill = (
                MARGIN + (column + word.start()) * CELL_WIDTH,
                len(word[0]) * CELL_WIDTH,
                COLOURS[style],
            )
            if word[0][0] in "█░":
                fill = fill if word[0][0] == "█" else "#30363d"
                shapes.append(
                    f'<rect x="{x:.1f}" y="{y - 12}" width="{width:.1f}" height="14" fill="{fill}"/>'
                )
            else:
                shapes.append(f'<text x="{x:.1f}" y="{y}" fill="{fill}">{html.escape(word[0])}</text>')
        column += len(text)
    return "".join(shapes)


def main() -> None:
    lines = ["$ gpudibs --demo", *terminal_output(sys.argv[1]).splitlines()]
    size = f'width="{80 * CELL_WIDTH + 2 * MARGIN:.0f}" height="{len(lines) * LINE_HEIGHT + 2 * MARGIN}"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="monospace" font-size="14">')
    print(f'<rect {size} rx="8" fill="#0d1117"/>')
    for row, line in enumerate(lines):
        print(draw_line(line, MARGIN + 14 + row * LINE_HEIGHT))
    print("</svg>")


if __name__ == "__main__":
    main()
