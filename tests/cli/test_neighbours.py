"""The digital and contact rules on a real emulsion."""

import pytest
from test_emulsion import GEOMETRY, expected


def track_with(tool, data, *rule, **options):
    path = data / "emulsion/couette.h5"
    settings = ("--dim", 2, "--threshold", 16, *GEOMETRY, "--neighbours", *rule)
    return tool.track(path, *settings, **options)


def test_digital_links_are_those_of_tlbfind(tool, data):
    links = set(track_with(tool, data, "digital").rows("links", "frame", "a", "b"))
    differing = links ^ set(expected(data, "tlbfind_links"))
    assert len(differing) <= 6


@pytest.mark.parametrize("rule", [("digital",)])
def test_ranks_change_nothing(tool, data, rule):
    run = track_with(tool, data, *rule, ranks=3, output="ranks.h5")
    run.assert_identical(track_with(tool, data, *rule))
