"""The bench command, on cases made small."""

import json

import pytest

STAGES = ["flag", "label", "measure", "link", "match", "diff", "events"]
SMALL_CASES = [
    "small",
    "big --size 500x300",
    "fine --size 300x200",
    "volume --size 96x96x96 --spacing 12",
    "points2 --points 3000",
    "points3 --points 1000",
]


def bench(tool, words, ranks=1):
    options = ("--json", "--frames", 2, "--device", tool.device)
    return json.loads(tool.run("bench", *words.split(), *options, ranks=ranks).stdout)


@pytest.mark.parametrize("words", SMALL_CASES)
def test_frames_are_reported_alike_on_ranks(tool, words):
    alone, shared = bench(tool, words), bench(tool, words, ranks=3)
    for report, ranks in ((alone, 1), (shared, 3)):
        assert report["case"] == words.split()[0]
        assert (report["device"], report["ranks"]) == (tool.device, ranks)
        for key in ("threads", "events", "frame_ms", "first_ms", "read_ms", "peak_bytes"):
            assert report[key] > 0, key
        assert list(report["stages"]) == STAGES
        assert report["stages"]["link"] > 0
    for key in ("droplets", "links", "events"):
        assert alone[key] == shared[key]


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("case", ["huge2 --size 700x500", "huge3 --size 96x96x96 --spacing 12"])
def test_a_streamed_foam_gives_the_same(tool, case, ranks):
    whole = bench(tool, case)
    for parts in (7, 100_000):
        streamed = bench(tool, f"{case} --parts {parts}", ranks=ranks)
        assert all(streamed[key] == whole[key] for key in ("droplets", "links", "events"))


def test_a_rank_holds_its_slab_and_sends_its_seams(tool):
    def weakly_scaled(width, ranks):
        return bench(tool, f"small --spacing 8 --size {width}x{256 * ranks}", ranks=ranks)

    few, more, wider = weakly_scaled(512, 3), weakly_scaled(512, 7), weakly_scaled(1024, 3)
    assert more["peak_bytes"] < 1.15 * few["peak_bytes"]
    assert more["traffic"]["sent_bytes"] < 1.25 * few["traffic"]["sent_bytes"]
    assert 1.6 < wider["traffic"]["sent_bytes"] / few["traffic"]["sent_bytes"] < 2.4
    for report in (few, more, wider):
        assert report["traffic"]["swaps"] <= 14 and report["traffic"]["collectives"] <= 28
        assert report["traffic"]["messages"] <= 2 * report["traffic"]["swaps"]


def test_options_change_the_case(tool):
    report = bench(tool, "small --size 600x400 --spacing 10 --threads 1")
    assert report["droplets"] == pytest.approx(2400, rel=0.05)
    assert report["links"] == 3 * report["droplets"]
    assert report["threads"] == 1
    planted = tool.run("synth", "-o", "same.npy", *report["synth"].split()).stdout.splitlines()
    assert planted[1] == f"0,{report['droplets']},{report['links']},0,0"


@pytest.mark.parametrize("distribution", ["uniform", "gaussian", "shell", "grid", "clusters"])
@pytest.mark.parametrize("dim", [2, 3])
def test_every_distribution_passes_the_checks(tool, dim, distribution):
    options = f"--points 1000 --distribution {distribution}"
    assert bench(tool, f"points{dim} {options}")["droplets"] == 1000
    assert bench(tool, f"triangulate{dim} {options}")["simplices"] > 1000


def test_one_rank_triangulates(tool):
    assert bench(tool, "triangulate2 --points 100", ranks=2)["ranks"] == 1


def test_the_plain_report_names_every_stage(tool):
    words = tool.run("bench", "small", "--frames", 1, "--device", tool.device).stdout.split()
    assert set(STAGES) < set(words)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("huge", "no case 'huge'"),
        ("small --points 100", "does not apply"),
        ("points2 --size 64x64", "does not apply"),
        ("points2 --distribution ring", "ring"),
        ("small --spacing 2", "at least 6"),
        ("points2 --parts 2", "does not apply"),
        ("small --frames 0", "--frames"),
    ],
)
def test_bad_usage(tool, words, message):
    assert message in tool.refuse("bench", *words.split())


@pytest.mark.parametrize("ranks", [1, 2])
def test_too_little_memory(tool, ranks):
    words = ("small", "--memory-limit", "1M", "--device", tool.device)
    assert "too little memory" in tool.refuse("bench", *words, ranks=ranks, status=1)
