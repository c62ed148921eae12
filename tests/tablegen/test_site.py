import csv
import functools
import hashlib
import html
import http.server
import json
import os
import re
import shutil
import subprocess
import threading

import numpy as np
import pytest

import lookup
from lookup import poisson
from tablegen.build import build
from tablegen.cli import main
from tablegen.spec import specify

pytest.importorskip("matplotlib")
from tablegen.site import elements, install, publish

TABLES = lookup.table_path("poisson").parent
PUBLISHED = (
    "poisson-bayes-upper", "poisson-max-likelihood", "gaussian-classical",
    "gaussian-variance-function", "student-effect-size",
)  # fmt: skip


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("host") / "a site"
    paths = [str(TABLES / f"{name}.h5") for name in PUBLISHED]
    assert main(["publish", "-o", str(root), *paths]) == 0
    return root


def test_every_link_leads_to_a_file_of_the_site(site):
    pages = list(site.rglob("*.html"))
    assert {page.stem for page in (site / "methods").iterdir()} == {*PUBLISHED, "poisson-cls"}
    for page in pages:
        for target in re.findall(r'(?:href|src)="([^"#]+)', page.read_text("utf-8")):
            assert target == "data:," or (page.parent / target).is_file(), (page, target)
            assert not target.startswith("/")
    for path in [*pages, *(site / "assets").iterdir()]:
        assert "://" not in path.read_text("utf-8")


@pytest.mark.parametrize("folder", ["", "tables"])
def test_checksums(site, folder):
    lines = [line.split("  ") for line in (site / folder / "SHA256SUMS").read_text().splitlines()]
    assert sum(name.endswith(".h5") for _, name in lines) == len(PUBLISHED)
    for digest, name in lines:
        assert hashlib.sha256((site / folder / name).read_bytes()).hexdigest() == digest
    if shutil.which("sha256sum"):
        subprocess.run(["sha256sum", "-c", "SHA256SUMS"], cwd=site / folder, check=True)


def test_a_method_has_its_own_citation_and_intervals(site):
    page = (site / "methods/poisson-cls.html").read_text("utf-8")
    table = lookup.load(site / "tables/poisson-bayes-upper.h5")
    assert "@article{Read2002" in page and table.sha256 in page
    assert "<td>0.000, 2.303</td>" in page
    assert "<td>empty</td>" in (site / "methods/gaussian-classical.html").read_text("utf-8")
    assert "<mark>5.43</mark>" in (site / "errata.html").read_text("utf-8")
    with open(site / "tables/poisson-cls.csv") as stream:
        rows = list(csv.DictReader(stream))
    n, b, cl, upper = (np.array([float(r[k]) for r in rows]) for k in ("n", "b", "cl", "upper"))
    np.testing.assert_allclose(upper, poisson.interval(n, b, cl=cl, method="cls").upper, atol=1e-6)


def test_text_stays_text():
    made = elements.tag("a", "<b>&", elements.tag("i", "x"), href='"><')
    assert made == '<a href="&quot;&gt;&lt;">&lt;b&gt;&amp;<i>x</i></a>'


def test_a_custom_table_beside_the_users_files(tmp_path):
    spec = specify("gaussian", "classical", cl=0.8, x_max=2, extra_sigma=2)
    (table,) = build([spec], tmp_path)
    table = table.rename(tmp_path / "my <table> #1.h5")
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(FileExistsError, match=r"index\.html is in the way"):
        publish(tmp_path, [table])
    assert {path.name for path in tmp_path.iterdir()} == {"index.html", table.name}
    (tmp_path / "index.html").rename(tmp_path / "mine.html")
    index = publish(tmp_path, [table]).read_text("utf-8")
    assert '"methods/my__table___1.html">classical (extra_sigma = 2 sigma)<' in index
    assert (tmp_path / "mine.html").read_text() == "mine"


def put(root, files):
    install.check(root, {name: lambda content=content: content for name, content in files.items()})
    install.write(root, files)


def test_publishing_again_touches_only_its_own_unchanged_files(tmp_path):
    (tmp_path / "same").write_bytes(b"1")
    put(tmp_path, dict.fromkeys(["kept", "d/stale", "edited", "same"], b"1"))
    (tmp_path / "edited").write_bytes(b"mine")
    (tmp_path / "d/notes").write_bytes(b"mine")
    with pytest.raises(FileExistsError, match="edited"):
        put(tmp_path, {"kept": b"2", "edited": b"2"})
    assert (tmp_path / "kept").read_bytes() == b"1"
    put(tmp_path, {"kept": b"2"})
    left = {p.name: p.read_bytes() for p in tmp_path.rglob("[!.]*") if p.is_file()}
    assert left == {"kept": b"2", "edited": b"mine", "notes": b"mine", "same": b"1"}


def test_an_interrupted_run_can_be_repeated(tmp_path, monkeypatch):
    put(tmp_path, {"a": b"1", "b": b"1"})
    replacing = install.replacing

    def fail_at_b(path):
        if path.name == "b":
            raise OSError("no space left")
        return replacing(path)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="no space"):
        patch.setattr(install, "replacing", fail_at_b)
        put(tmp_path, {"a": b"2", "b": b"2"})
    put(tmp_path, {"a": b"3", "b": b"3"})
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes() == b"3"


def test_a_manifest_cannot_reach_outside_the_site(tmp_path):
    root, outside = tmp_path / "site", tmp_path / "outside"
    put(root, {"a": b"1"})
    outside.write_bytes(b"1")
    manifest = root / ".beltbook-site"
    manifest.write_text(manifest.read_text().replace("  a\n", "  ../outside\n"))
    put(root, {"b": b"1"})
    assert outside.exists()


def in_browser(site, base, profile, body):
    """What the async function `body` returns when run on the calculator's page."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs Chromium")
    script = (
        f"<script>(async () => {{{body}}})().catch(String).then((result) => "
        "document.body.textContent = JSON.stringify(result))</script>"
    )
    driven = site / "driven.htm"
    driven.write_text((site / "calculator.html").read_text("utf-8") + script, "utf-8")
    flags = [
        "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
        "--disable-background-networking", "--disable-component-update", "--dump-dom",
        "--virtual-time-budget=60000", f"--user-data-dir={profile}",
    ]  # fmt: skip
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    done = subprocess.run(
        [program, *flags, f"{base}/{driven.name}"], capture_output=True, timeout=120
    )
    text = re.search("<body>(.*)</body>", done.stdout.decode(), re.S)[1]
    return json.loads(html.unescape(text), parse_int=float)


def random_queries(table, level, rng):
    """(row, variable, unit): anywhere, on knots, and just before them."""
    pieces = table.file.pieces(level)
    chosen = rng.integers(len(pieces.starts), size=60)
    rows, knots = np.repeat(pieces.rows, pieces.counts)[chosen], pieces.starts[chosen]
    before = np.maximum(np.nextafter(knots, -np.inf), pieces.least)
    anywhere = np.append(rng.uniform(pieces.least, pieces.greatest, 59), pieces.greatest)
    units = np.append(np.ones(120), 2.0 ** rng.integers(-90, 90, 60))
    variable = np.concatenate([knots, before, anywhere])
    return np.tile(rows, 3), variable if table.model == "poisson" else variable * units, units


def test_the_calculator_gives_the_same_bits_as_lookup(site, tmp_path):
    rng, asked, expected = np.random.default_rng(1), [], []
    for name in PUBLISHED:
        table = lookup.load(TABLES / f"{name}.h5")
        for level, cl in enumerate(table.levels):
            query = random_queries(table, level, rng)
            asked.append([name, level, np.transpose(query).tolist()])
            named = dict(zip(lookup.registry.model(table.model).axes, query, strict=True))
            named.pop("", None)
            expected.append(np.transpose(table.interval(cl=cl, **named)).tolist())
    body = f"""
        const found = [];
        for (const [slug, level, queries] of {json.dumps(asked)}) {{
            const entry = beltbook.catalogue.find((entry) => entry.slug === slug);
            const data = await beltbook.load(entry.levels[level].script);
            found.push(queries.map(([row, variable, unit]) =>
                beltbook.lookUp(entry, data, {{ row, variable, unit }})));
        }}
        return found;"""
    np.testing.assert_array_equal(in_browser(site, site.as_uri(), tmp_path, body), expected)


@pytest.fixture
def hosted(site):
    """The site's address below the root of a plain web server."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/a%20site"
        server.shutdown()


# What is typed in turn, the answer then shown, and some words of the note below it.
SESSION = [
    ({"method": "poisson-bayes-upper", "field-b": "2.88"}, "[0, 2.30259]", "90% CL"),
    ({"field-efficiency": "0.001"}, "[0, 2302.59]", "guaranteed"),
    ({"field-n": "1.5"}, "Invalid input", "whole number"),
    ({"field-n": ""}, "Invalid input", "Give n"),
    ({"field-n": "201"}, "Outside the table", "n from 0 to 200"),
    ({"field-n": "1", "field-b": "2,88"}, "Invalid input", "a point for decimals"),
    ({"model": "gaussian", "field-x": "−3"}, "empty", "No value of μ"),
    ({"field-x": "2e-30", "field-sigma": "1e-30"}, "[3.5515e-31, 3.64485e-30]", "classical"),
    ({"field-sigma": "0"}, "Invalid input", "above 0"),
    ({"field-sigma": "1e-31"}, "Outside the table", "x/sigma from -10 to 10"),
    (
        {"method": "gaussian-variance-function", "cl": "0.68", "field-x": "-9", "field-sigma": "1"},
        "[0, < 0.00001]",
        "so small a limit",
    ),
    ({"model": "student", "field-dof": "2.5"}, "Outside the table", "dof from 1 to 30"),
    ({"#": "method=poisson-cls&n=0&b=1&cl=0.95"}, "[0, 2.99573]", "cls, 95% CL"),
    ({"#": "method=poisson-cls&cl=0.8"}, "Outside the table", "confidence levels"),
    ({"#": "method=unknown"}, "Invalid input", "no method unknown"),
]


def test_using_the_calculator_on_a_host(site, hosted, tmp_path):
    body = f"""
        const byId = (id) => document.getElementById(id), shown = [];
        const pause = () => new Promise((resolve) => setTimeout(resolve, 20));
        for (const step of {json.dumps([typed for typed, _, _ in SESSION])}) {{
            for (const [id, value] of Object.entries(step)) {{
                if (id === "#") location.hash = value;
                else Object.assign(byId(id), {{ value }})
                    .dispatchEvent(new Event("input", {{ bubbles: true }}));
            }}
            do await pause(); while (byId("result").dataset.state === "loading");
            shown.push([byId("answer").textContent, byId("note").textContent]);
        }}
        return [shown, performance.getEntriesByType("resource").map((entry) => entry.name)];"""
    shown, requests = in_browser(site, hosted, tmp_path, body)
    for (typed, answer, words), (found, note) in zip(SESSION, shown, strict=True):
        assert found == answer and words in note, typed
    assert all(request.startswith(hosted) for request in requests)
    assert 0 < sum("/data/" in request for request in requests) < 10  # only the levels asked for
