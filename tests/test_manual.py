"""Runs the manual's examples, each page in an empty directory and in the order written."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from tablegen.cli import main

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
OPTIONAL = ("pandas", "xarray", "awkward", "dask", "distributed")


def run_commands(block, capfd):
    for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        program, *words = shlex.split(command.replace("\\\n", " "))
        capfd.readouterr()
        status = main(words)
        printed, errors = capfd.readouterr()
        assert (program, status) == ("beltbook", 0), errors
        assert doctest.OutputChecker().check_output(expected, printed, FLAGS), (command, printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    namespace, runner = {}, doctest.DocTestRunner(optionflags=FLAGS)
    for kind, block in re.findall(
        r"^```(python|console)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S
    ):
        if kind == "console":
            run_commands(block, capfd)
            continue
        for package in OPTIONAL:
            if re.search(rf"(import|from) {package}\b", block):
                pytest.importorskip(package)
        test, report = doctest.DocTestParser().get_doctest(block, namespace, page.name, None, 0), []
        assert test.examples, "write Python examples as sessions, so that they are checked"
        assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)
        namespace = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
