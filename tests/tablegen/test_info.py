import shutil
import subprocess

import pytest

import lookup
from lookup.registry import references
from tablegen import citing
from tablegen.cli import main
from tablegen.spec import edition, standard_paths

PATHS = {path.stem: path for path in standard_paths()}


@pytest.fixture
def info(capsys):
    def info(*words, status=0):
        assert main(["info", *map(str, words)]) == status
        return capsys.readouterr()[bool(status)]

    return info


def test_a_table_is_described_and_cited(info):
    table = lookup.load(PATHS["gaussian-bayes"])
    found = info(table.path)
    assert found == info("--model", "gaussian", "--method", "bayes")
    assert found.endswith(citing.bibtex(table))
    for fact in (table.sha256, table.citation, "not guaranteed", "x/sigma from -10 to 10", "0.95"):
        assert fact in found.partition("@")[0]


def test_a_method_that_shares_a_table_cites_its_own_paper(info):
    found = info("--method", "cls", "--bibtex")
    assert found.startswith("@article{Read2002,")
    assert lookup.load(PATHS["poisson-bayes-upper"]).sha256 in found


def test_the_standard_set_is_listed(info):
    found = info()
    assert all(lookup.load(path).sha256[:8] in found for path in PATHS.values())
    assert f"@misc{{beltbook-edition-{edition()}," in found


def test_bad_requests(info, tmp_path):
    (tmp_path / "text.h5").write_text("no table")
    assert "not a table" in info(tmp_path / "text.h5", status=2)
    assert "either a path" in info(tmp_path, "--method", "bayes", status=2)
    assert "no tables" in info("--model", "binomial", status=2)


@pytest.mark.skipif(not shutil.which("bibtex"), reason="needs bibtex")
def test_bibtex_accepts_every_entry(info, tmp_path):
    shared = [PATHS["poisson-feldman-cousins"], PATHS["gaussian-feldman-cousins"]]
    papers = {x for x in vars(references).values() if isinstance(x, references.Reference)}
    entries = [info(*shared, "--bibtex"), citing.edition_bibtex()]
    entries += map(citing.paper_bibtex, papers - {references.FELDMAN_COUSINS})
    (tmp_path / "all.bib").write_text("".join(entries), "ascii")
    (tmp_path / "paper.aux").write_text("\\citation{*}\n\\bibstyle{plain}\n\\bibdata{all}\n")
    done = subprocess.run(["bibtex", "paper"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "Warning" not in done.stdout, done.stdout
    assert (tmp_path / "paper.bbl").read_text().count("\\bibitem") == len(papers) + 3
