"""Fields in text, as people save them."""

import random

import numpy as np
import pytest
from fields import PLAIN, droplets_of, scipy_droplets, specks
from reading import assert_reads, noise, refusal
from writers import saved, site_rows

FIELD = noise((6, 7))
VOLUME = noise((3, 4, 5))


def joined(lines):
    return "\n".join(lines).encode() + b"\n"


def matrix(values):
    return [" ".join(map(repr, row)) for row in values.tolist()]


def quoted(line, separator):
    return separator.join(f'"{cell}"' for cell in line.split())


DIALECTS = {
    "plain": lambda lines: joined(lines),
    "padded": lambda lines: joined(f"  {line} ".replace(" ", " \t ") for line in lines),
    "commas": lambda lines: joined(line.replace(" ", ", ") + "," for line in lines),
    "decimal commas": lambda lines: joined(lines).replace(b".", b","),
    "semicolons": lambda lines: joined(lines).replace(b".", b",").replace(b" ", b";"),
    "quotes": lambda lines: joined(quoted(line.replace(".", ","), ",") for line in lines),
    "windows": lambda lines: b"\xef\xbb\xbf" + "\r\n".join(lines).replace(" ", "\t").encode(),
    "empty rows": lambda lines: joined(line.replace(" ", ";") + "\n;;\n" for line in lines),
    "titles": lambda lines: joined(["Density, run 3", "", "# 1, 2", *lines, "# the end, 5"]),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects(tool, dialect):
    for lines in (matrix(FIELD), site_rows(FIELD)):
        assert_reads(tool, DIALECTS[dialect](lines), FIELD)


def test_tables_longer_than_the_buffers(tool):
    field = noise((301, 299))
    assert_reads(tool, saved(np.savetxt, field), field)
    assert_reads(tool, joined(site_rows(field)), field)


@pytest.mark.parametrize("values", [FIELD, VOLUME])
def test_rows_in_any_order_and_from_any_index(tool, values):
    lines = site_rows(values, start=1)
    assert assert_reads(tool, joined(lines), values)["origin"][:2] == [1, 1]
    random.Random(1).shuffle(lines)
    assert_reads(tool, joined(lines), values)


def test_named_columns(tool):
    lines = [f"{line} {-float(line.split()[2])!r}" for line in site_rows(FIELD)]
    assert_reads(tool, joined(lines), -FIELD, "--channel", 1)
    assert_reads(tool, joined(["# I J rho minus", *lines]), -FIELD, "--dataset", "minus")
    assert_reads(tool, joined(["y x rho minus", *lines]), FIELD.T, "--dataset", "rho")
    assert "with --dataset: rho, minus" in refusal(tool, joined(["i j rho minus", *lines]))


def test_matrices_with_labels_and_of_whole_numbers(tool):
    labelled = [f"{number} {line}".replace(" ", ",") for number, line in enumerate(matrix(FIELD))]
    assert_reads(tool, joined([",0,1,2,3,4,5,6", *labelled]), FIELD)
    assert_reads(tool, joined(['"",' + ",".join(f'"V{i}"' for i in range(7)), *labelled]), FIELD)
    from_r = [f'"{number + 1}" {line}' for number, line in enumerate(matrix(FIELD))]
    assert_reads(tool, joined([" ".join(f'"V{i + 1}"' for i in range(7)), *from_r]), FIELD)
    numbered = [f"{number},{row}" for number, row in enumerate(site_rows(FIELD, separator=","))]
    assert_reads(tool, joined([",y,x,rho", *numbered]), FIELD.T)
    for shape in ((4, 5), (40, 9)):
        flags = specks(shape, fraction=0.5)
        assert_reads(tool, joined(matrix(flags)), flags.astype(float))


def test_doubt_is_refused(tool):
    narrow, rows = FIELD[:, :3], site_rows(FIELD)
    assert_reads(tool, joined(matrix(narrow)), narrow, "--text", "matrix")
    for cause, lines in {
        "if this is a matrix, give --text matrix": matrix(narrow),
        "i runs from 0 to 6 and j from 0 to 5 in 41 rows": [f"{row} 1 2" for row in rows[:-1]],
        "'0 1 ...' is given twice": [*rows[:2], *rows[1:2], *rows[3:]],
        "must come first": ["t x y rho", *site_rows(VOLUME)],
        "as a header does": ["0 1 2 3 4 5 6", *matrix(FIELD)],
        "line 1: value 2 is 'NA'": ["1 NA 2 3 4 5 6", *matrix(FIELD)],
        "line 7: ragged row": [*matrix(FIELD), *matrix(FIELD[:1, :6])],
        "not a number with a decimal comma": [*matrix(FIELD), "1,000 2 3 4 5 6 7"],
    }.items():
        assert cause in refusal(tool, joined(lines))


def test_text_as_field_and_mask_on_ranks(tool):
    flags, fluid = specks((20, 17)), 1 - specks((20, 17), seed=2)
    mask = tool.save("mask.csv", joined(matrix(fluid)))
    run = tool.track(
        tool.save("rho.dat", joined(site_rows(flags))), *PLAIN, "--mask", mask, ranks=2
    )
    assert droplets_of(run) == scipy_droplets(flags & fluid)
