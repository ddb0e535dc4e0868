"""The manual page and the completions, against what --help prints."""

import re
from pathlib import Path

import pytest
from installing import run

BASH = """source "$1"; shift; COMP_WORDS=(voroflip "$@"); COMP_CWORD=$#
_voroflip voroflip "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\\n' "${COMPREPLY[@]}"
"""
FISH = 'source $argv[1]; complete --do-complete "voroflip $argv[2..]"'
# zsh completes only at a terminal. There, each match is printed between < and >.
ZSH = r"""zmodload zsh/zpty; zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1:h} \$fpath); autoload compinit; compinit -u -D; PS1="
zpty -w shell 'compadd() { local -a m; (($@[(I)-[OAD]])) && { builtin compadd "$@"; return }
builtin compadd -O m "$@"; (($#m)) && print -l "" "<"${^m}">" }'
zpty -w shell 'ask() { zle complete-word; print FINI""SHED }; zle -N ask; bindkey "^T" ask'
shift; zpty -n -w shell "voroflip $*"$'\C-T'; zpty -r shell printed '*FINISHED*'; zpty -d shell
print -r -- $printed
"""


@pytest.fixture(scope="module")
def options(prefix):
    """Each command's long options."""
    tool = prefix / "bin/voroflip"
    commands = re.findall(r"^  (\w+) ", run(tool, "--help"), re.MULTILINE)
    assert "track" in commands
    listed = re.compile(r"^  (?:-\w, )?(--[\w-]+)", re.MULTILINE)
    return {name: set(listed.findall(run(tool, name, "--help"))) for name in commands}


@pytest.fixture(params=["bash", "fish", "zsh"])
def complete(request, prefix):
    def offers(*words):
        share = prefix / "share"
        if request.param == "bash":
            script = share / "bash-completion/completions/voroflip"
            return set(run("bash", "-c", BASH, "bash", script, *words).split())
        if request.param == "fish":
            script = share / "fish/vendor_completions.d/voroflip.fish"
            printed = run("fish", "--no-config", "-c", FISH, "--", script, *words, HOME=Path.cwd())
            return {line.split("\t")[0] for line in printed.splitlines()}
        printed = run("zsh", "-f", "-c", ZSH, "zsh", share / "zsh/site-functions/_voroflip", *words)
        return set(re.findall(r"^<(.+)>", printed, re.MULTILINE))

    return offers


def test_the_manual_page_has_every_option(prefix, options):
    page = prefix / "share/man/man1/voroflip.1"
    assert run("sh", "-c", 'groff -k -man -Tutf8 -ww -z "$0" 2>&1', page) == ""
    text = run("groff", "-k", "-man", "-Tascii", "-P-cbou", page)
    _, *parts = re.split(r"^   (\w+)$", text, flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    assert list(sections) == list(options)
    for command, names in options.items():
        assert names <= set(re.findall(r"--[\w-]+", sections[command]))


def test_commands_and_options_are_completed(complete, options):
    assert complete("") == set(options)
    for command, names in options.items():
        assert complete(command, "--") == names | {"--help"}


def test_values_and_operands_are_completed(complete):
    assert complete("track", "--device", "") == {"auto", "cpu", "gpu"}
    assert complete("track", "--threshold", "") == {"auto"}
    assert complete("stats", "run.h5", "ga") == {"gamma"}
    assert complete("export", "run.h5", "li") == {"links", "lineage"}
    assert complete("bench", "poi") == {"points2", "points3"}
