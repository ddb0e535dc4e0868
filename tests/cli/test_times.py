"""Where times come from: --times, as people save it, and --time-from."""

import h5py
import numpy as np
import pytest
from fields import PLAIN, specks
from points_support import table, write

TIMES = [0, 0.5, 1.25, 1200]
PLAIN_LIST = "0\n0.5\n1.25\n1200\n"
ROWS = "".join(f"{frame},{time},x\n" for frame, time in enumerate(TIMES))
LISTS = {
    "a column": PLAIN_LIST,
    "from savetxt": "# seconds\n" + "".join(f"{time:.18e}\n" for time in TIMES),
    "a row": "0, 0.5, 1.25, 1200",
    "a row with decimal commas": "0;0,5;1,25;1200;\n",
    "decimal commas": PLAIN_LIST.replace(".", ","),
    "decimal commas throughout": "Time (s)\n0,00\n0,50\n1,25\n1200,00\n",
    "quoted": "".join(f'"{line}"\n' for line in PLAIN_LIST.replace(".", ",").split()),
    "from Windows": "\ufeffZeit\r\n" + PLAIN_LIST.replace("\n", "\r\n\r\n"),
    "a title": "Run 5 of 7\n\nTIME\ns\n" + PLAIN_LIST,
    "several columns": "Frame,Time [s],note\n" + ROWS + ",,\n",
    "several with semicolons": "step;t;note\n" + ROWS.replace(",", ";").replace(".", ","),
    "names in a comment": "# frame time note\n" + ROWS.replace(",", "\t"),
}


@pytest.fixture
def frames(tool):
    return tool.save("f.npy", np.stack([specks((9, 9))] * 4)), "--dim", 2, *PLAIN


@pytest.mark.parametrize("form", LISTS)
def test_a_list_gives_the_same_times_however_it_was_saved(tool, frames, form):
    run = tool.track(*frames, "--times", write(tool, "times.txt", LISTS[form]))
    assert run.frames["time"].tolist() == TIMES


def test_a_list_counts_the_inputs_frames_and_is_scaled(tool):
    points = table(tool, *[[(0, 0), (1, 2)]] * 3)
    times = write(tool, "times.txt", PLAIN_LIST)
    run = tool.track(points, "--times", times, "--every", 2, "--dt", 2, ranks=2)
    assert run.frames["time"].tolist() == [0, 2.5]
    assert run.settings["time_from"] == b"table"
    assert "lists 4 numbers, of which the frames take the first 3" in run.stderr


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("0\n1\n", "lists 2 numbers, but the input has 4 frames"),
        ("0\n2\n1\n3\n", "gives frame 2 the time 1, after 2"),
        ("0,0\n1,5\n2,10\n3,15\n", "line 1: '0,0' may be several columns"),
        ("a b\n0 0\n1 5\n2 10\n3 15\n", "calls the right one 'time'"),
        ("0\n500\n1,000\n1,500\n", "may be a decimal mark or group thousands"),
        ("0\n1\nnan\n3\n", "line 3: column 1 holds 'nan', which is not finite"),
        ("0\n1\nlost\n3\n4\n", "line 3: column 1 holds 'lost'"),
        ("time\nN/A\n1\n2\n3\n4\n", "line 2: column time holds 'N/A'"),
        ("2,5\n", "'2,5' may be several columns"),
        ("frame,time\n0,0\n1,\n2,1\n3,2\n", "line 3: column time is empty"),
        ("time\n12:00:01\n12:00:02\n", "no row of numbers"),
    ],
)
def test_bad_lists(tool, frames, text, wanted):
    times = write(tool, "times.txt", text)
    assert wanted in tool.refuse("track", *frames, "--times", times, "-o", "run.h5")


def test_a_list_is_never_overwritten(tool, frames):
    words = ("--times", write(tool, "t", PLAIN_LIST), "-o", "t", "--overwrite")
    assert "is also an input" in tool.refuse("track", *frames, *words)


def test_the_origin_of_times_can_be_chosen(tool):
    names = ["f3.h5", "f8.h5"]
    for name, time in zip(names, (0.25, 0.75), strict=True):
        with h5py.File(tool.folder / name, "w") as file:
            file["rho"], file.attrs["time"] = specks((9, 9)), time
    for origin, times in ("file", [0.25, 0.75]), ("name", [3, 8]), ("position", [0, 1]):
        assert tool.track(*names, *PLAIN, "--time-from", origin).frames["time"].tolist() == times
    words = (tool.save("f9.npy", specks((9, 9))), "--time-from", "file", "-o", "no.h5")
    assert "f9.npy: times come from the file, but it stores no" in tool.refuse(
        "track", *names, *words
    )
