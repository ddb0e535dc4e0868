"""The Fortran module against voroflip.h: names, constants, layouts and calls."""

import re
from pathlib import Path

import installing
import pytest
from installing import HERE, ROOT, run

HEADERS = [ROOT / "include/voroflip.h", ROOT / "include/voroflip_strided.h"]
MODULE = ROOT / "fortran/voroflip.f90"
ONLY_IN_C = {"vf_fail", "vf_tracker_pull", "vf_swap", "vf_exchange"}
STRICT = ("-std=f2018", "-Wall", "-Wextra", "-Wno-compare-reals", "-pedantic", "-Werror")

# Each language names the class of a member's elements.
C_PROGRAM = r"""#include <voroflip_strided.h>
#include <stdio.h>
#define CLASS(v) _Generic((v), double: "real", bool: "logical", int: "integer", \
    unsigned: "integer", int64_t: "integer", size_t: "integer", default: "other")
int main(void) {
%s
}"""
FORTRAN_PROGRAM = """use voroflip
%s
contains
integer(c_intptr_t) function at(address)
    type(c_ptr), intent(in) :: address
    at = transfer(address, at)
end function
character(7) function class_of(v)
    class(*), intent(in) :: v
    class_of = "other"
    select type (v)
    type is (real(c_double)); class_of = "real"
    type is (logical(c_bool)); class_of = "logical"
    type is (integer(c_int)); class_of = "integer"
    type is (integer(c_int64_t)); class_of = "integer"
    end select
end function
end"""


@pytest.fixture
def fortran(libraries):
    def compile_and_run(source, *flags):
        run("gfortran", *STRICT, *flags, "-c", MODULE)
        linked = ("voroflip.o", f"-L{libraries}", "-lvoroflip")
        run("gfortran", *flags, source, *linked, "-o", "program")
        return run("./program", LD_LIBRARY_PATH=libraries)

    return compile_and_run


def declarations():
    return "".join(installing.without_comments(header) for header in HEADERS)


def test_structs_and_constants_are_those_of_c(fortran):
    c, variables, prints = [], [], []
    for body, name in re.findall(r"typedef struct \{(.*?)\} (\w+);", declarations(), re.DOTALL):
        if name in ONLY_IN_C:
            continue
        c.append(f'{name} a_{name}; printf("{name} %zu\\n", sizeof({name}));')
        variables.append(f"type({name}), target :: a_{name}")
        prints.append(f'print *, "{name}", c_sizeof(a_{name})')
        for member, is_array in re.findall(r"(\w+)(\[\w+\])?[,;]", body):
            whole = f"a_{name}%{member}"
            first = f"{whole}(lbound({whole}, 1))" if is_array else whole
            prints.append(
                f'print *, "{member}", at(c_loc({whole})) - at(c_loc(a_{name})), '
                f"c_sizeof({whole}), class_of({first})"
            )
            whole = f"a_{name}.{member}"
            c.append(
                f'printf("{member} %zu %zu %s\\n", offsetof({name}, {member}), sizeof {whole}, '
                f"CLASS({whole}{'[0]' if is_array else ''}));"
            )
    for constant in re.findall(r"\bVF_\w+", "".join(re.findall(r"enum \{[^}]*", declarations()))):
        c.append(f'printf("{constant} %d\\n", {constant});')
        prints.append(f'print *, "{constant}", {constant}')
    Path("layout.c").write_text(C_PROGRAM % "\n".join(c))
    Path("layout.f90").write_text(FORTRAN_PROGRAM % "\n".join(variables + prints))
    run("cc", f"-I{ROOT / 'include'}", "layout.c", "-o", "layout")
    expected = run("./layout").split()
    assert {"separate", "stride", "VF_EVENT_SPLIT"} <= set(expected)
    assert fortran("layout.f90", "-ffree-line-length-none").split() == expected


def test_every_function_is_there_and_works(fortran):
    functions = set().union(*map(installing.declared_functions, HEADERS)) - ONLY_IN_C
    assert functions - set(re.findall(r"vf_\w+", (HERE / "calls.f90").read_text())) == set()
    for flags in (["-fcheck=all"], ["-O2"]):
        assert fortran(HERE / "calls.f90", *flags).split() == [installing.VERSION]
