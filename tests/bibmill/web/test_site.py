"""The site over HTTP."""

import json
import re
import signal
import socket
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import lxml.html
import networkx
import psutil
import pytest
import requests
import rispy

import bibmill
from bibmill.web.comparison import compared
from mr.model.publication import Author, Citation, Publication
from tests.library import run, store


def get(url, status=200, **parameters):
    response = requests.get(url, parameters)
    assert response.status_code == status, response.text
    return lxml.html.fromstring(response.text, response.url)


def press(page, label):
    """Sends the form of the first button with a label, as a browser would."""
    button = next(it for it in page.iter("button") if it.text.strip() == label)
    form = next(button.iterancestors("form"))
    values = form.form_values() + [(button.get("name"), button.get("value"))]
    action = requests.compat.urljoin(page.base_url, button.get("formaction") or form.get("action"))
    response = requests.post(action, values)
    return lxml.html.fromstring(response.text, response.url)


def words(page, selector):
    return [" ".join(element.text_content().split()) for element in page.cssselect(selector)]


def drop(site, files, **form):
    response = requests.post(f"{site}/inputs/load", form, files=[("files", file) for file in files.items()])
    return [json.loads(line) for line in response.text.splitlines()]


def inputs(db):
    with bibmill.connect(db) as library:
        return {Path(each.input).name: each.records for each in library.info().inputs}


def test_from_exports_to_a_clean_file_on_each_kind_of_database(db, serve, exports):
    site = serve(db)
    assert "Drop your export files" in words(get(site), ".dropzone")[0]
    *progress, last = drop(site, {path.name: path.read_bytes() for path in exports})
    assert (last["outcome"], "Reading: 5 records" in [event["text"] for event in progress]) == ("loaded", True)
    assert inputs(db) == {"first.ris": 2, "zweite Suche ü.ris": 3}
    page = get(f"{site}/inputs/")
    assert (words(page, ".notice"), words(page, "dd")) == (["Loaded 5 records from 2 files."], ["5", "1", "4"])

    assert words(press(get(f"{site}/review/"), "Same work"), "h1") == ["No doubtful works are left"]
    titles = [entry["title"].lower() for entry in rispy.loads(requests.get(f"{site}/download?format=ris").text)]
    assert sorted(titles) == ["arias for beginners", "eels of the weir", "tides of the inner sea"]
    assert requests.get(f"{site}/inputs/counts.csv").text.splitlines()[1:] == [
        '"first.ris",2,2,0',
        '"zweite Suche ü.ris",3,3,1',
        '"(all inputs)",5,3,""',
    ]
    assert words(get(f"{site}/charts", q="eels OR tides"), "dd") == ["2", "2", "1"]
    assert words(press(page, "Remove"), "dd") == ["3", "0", "3"]
    assert inputs(db) == {"zweite Suche ü.ris": 3}


def test_dropped_files_are_kept_under_their_names(duckdb_db, serve, exports):
    site, kept = serve(duckdb_db), Path(f"{duckdb_db}.inputs")
    first, second = (path.read_bytes() for path in exports)
    for content in (first, second, first):
        drop(site, {"savedrecs.txt": content})
    assert inputs(duckdb_db) == {"savedrecs.txt": 2, "savedrecs (2).txt": 3}
    assert "Already loaded" in words(page := get(f"{site}/inputs/"), ".notice")[0]
    press(page, "Remove")
    assert [path.name for path in kept.iterdir()] == ["savedrecs (2).txt"]
    assert "Nothing was removed" in words(press(page, "Remove"), "main")[0]


def test_a_removal_deletes_only_a_copy_that_no_input_needs(duckdb_db, serve, exports, tmp_path):
    site, kept = serve(duckdb_db), Path(f"{duckdb_db}.inputs")
    bibmill.load(exports[0], duckdb_db)
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        for path in exports:
            archive.write(path, path.name)
    drop(site, {"../both.zip": (tmp_path / "both.zip").read_bytes()})
    for left in (["_both.zip"], ["_both.zip"], []):
        press(get(f"{site}/inputs/"), "Remove")
        assert [path.name for path in kept.glob("*")] == left
    assert (inputs(duckdb_db), exports[0].exists()) == ({}, True)
    assert words(get(site), ".dropzone.alone")


def test_a_faulty_file_loads_nothing_and_is_named(duckdb_db, serve, exports):
    site = serve(duckdb_db)
    last = drop(site, {"good.ris": exports[0].read_bytes(), "notes.txt": b"Ask Ann about the eels."})[-1]
    assert (last["outcome"], last["text"].startswith("notes.txt"), last["remedy"]) == ("failed", True, None)
    assert not Path(duckdb_db).exists() and not Path(f"{duckdb_db}.inputs").exists()

    broken = {"broken.bib": b"@article{a, title={Eels}}\n@article{b, title={Tides\n@article{c, title={Silt}}\n"}
    assert drop(site, broken)[-1]["remedy"] == "skip_bad"
    assert drop(site, broken, skip_bad=1)[-1]["outcome"] == "loaded"
    assert "1 record could not be read" in words(get(f"{site}/inputs/"), "#prisma")[0]


def test_decisions_on_persons_and_on_a_stale_page(duckdb_db, serve, exports):
    bibmill.load(exports, duckdb_db)
    site = serve(duckdb_db)
    page = get(f"{site}/review/persons")
    assert words(page, "th[scope=col]") == ["Xiaoming Wang", "Xiaoming Wang (2)"]
    assert words(decided := press(page, "Different"), "h1") == ["No doubtful persons are left"]
    assert "nothing was stored" in words(press(page, "Same person"), ".notice")[0]
    assert requests.get(f"{site}/review/decisions.csv").text.splitlines()[1].startswith("1,split,")
    press(press(decided, "Undo"), "Same person")
    assert len(words(page := get(f"{site}/person", name="Xiaoming Wang"), ".works li")) == 2
    press(page, "Not theirs")
    assert len(words(get(f"{site}/person", name="Xiaoming Wang"), ".works li")) == 1

    (link,) = get(site, q="eels").cssselect(".works h3 a")
    assert words(press(get(site + link.get("href")), "Not this work"), "#records h2") == ["1 record"]
    assert len(words(get(site, q="eels"), ".works li")) == 2


def test_a_download_has_the_selection(library_file, serve):
    site = serve(library_file)
    with bibmill.connect(library_file) as library:
        hits = library.search("graph", years="2020-", limit=None)["id"].to_pylist()
        assert 1 < len(hits) < len(library.search("graph", limit=None))
    page = get(site, q="graph", years="2020-")
    files = {link.text: requests.get(site + link.get("href")) for link in page.cssselect(".menu a")}
    assert sorted(item["id"] for item in files["CSL-JSON"].json()) == sorted(hits)
    assert lxml.html.fromstring(files["The report"].content).xpath("//dd/text()")[0] == str(len(hits))
    assert all(file.headers["Content-Disposition"].startswith("attachment") for file in files.values())


@pytest.mark.parametrize(
    ("path", "status", "text"),
    [
        ("/?q=(graph", 400, "bracket"),
        ("/?years=soon", 400, "soon"),
        ("/network?author=Nobody", 400, "No author is named 'Nobody'"),
        ("/charts?q=zzzz", 400, "No publication meets"),
        ("/?q=zzzz", 200, "No work was found"),
        ("/network?q=zzzz", 200, "No two"),
        ("/network?kind=friends", 200, "There is no network 'friends'"),
        ("/rankings?of=papers", 200, "citations"),
        ("/?page=0", 400, "a number from 1"),
        ("/?page=99", 200, "Page 99 of 4"),
        ("/work?id=gone", 404, "No record has the id 'gone'"),
        ("/person?name=lian+qiao", 200, "Lian Qiao 0002"),
        ("/person?name=qiao", 200, "3 authors for “qiao”"),
        ("/download?format=exe", 400, "must be one of"),
        ("/nowhere", 404, "Not found"),
    ],
)
def test_what_cannot_be_answered_is_said_in_words(library_file, serve, path, status, text):
    assert text in words(get(serve(library_file) + path, status), "main")[0]


def test_each_network_leads_to_its_nodes(duckdb_db, serve):
    cites = [Citation("c"), Citation(doi="10.5555/far")]
    shared = {"authors": [Author("Ann Vell"), Author("Bo Tarn")], "keywords": [("Eels", "author"), ("Silt", "author")]}
    works = [
        Publication("file", id, title=title, citations=cites, **shared) for id, title in (("a", "Weirs"), ("b", "Mud"))
    ]
    site = serve(store(duckdb_db, [*works, Publication("file", "c", title="Tides")]))
    for kind, pages, weights in [
        ("coauthors", {"/person?name=Ann+Vell", "/person?name=Bo+Tarn"}, [2]),
        ("keywords", {"/?q=%22Eels%22", "/?q=%22Silt%22"}, [2]),
        ("citations", {"/work?id=a", "/work?id=b", "/work?id=c"}, [1, 1]),
        ("cocitation", {"/work?id=c", "https://doi.org/10.5555/far"}, [2]),
        ("coupling", {"/work?id=a", "/work?id=b"}, [2]),
    ]:
        graph = json.loads(*(page := get(f"{site}/network", kind=kind)).xpath("//@data-graph"))
        assert ({node["pages"][0][1] for node in graph["nodes"]}, [it[2] for it in graph["links"]]) == (pages, weights)
        saved = requests.get(site + page.xpath("//a[.='as GraphML']/@href")[0])
        assert [weight for *_, weight in networkx.parse_graphml(saved.text).edges(data="weight")] == weights
    assert words(get(f"{site}/work", id="c"), "#citing h3") == ["Weirs", "Mud"]
    assert words(get(f"{site}/work", id="a"), "#cited h3, #references li") == ["Tides", "c", "doi:10.5555/far"]


def test_only_web_addresses_become_links(duckdb_db, serve):
    urls = ["javascript:alert(1)", " JavaScript://example.org/%0Aalert(1)", "data:text/html,x", "https://example.org/"]
    works = [Publication("file", str(n), url=url, authors=[Author("../A?b#c")]) for n, url in enumerate(urls)]
    site = serve(store(duckdb_db, works))
    links = {href for work in works for href in get(f"{site}/work", id=work.id).xpath("//a/@href")}
    assert {href for href in links if not re.match("/[^/]|/$", href)} == {"https://example.org/"}
    assert words(get(site + next(href for href in links if "/person" in href)), "h1")[0].startswith("../A?b#c")


def test_other_names_and_other_sites_are_refused(duckdb_db, serve, exports):
    site = serve(duckdb_db)
    for headers in (
        {"Host": "example.org"},
        {"Host": "localhost.example.org"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Referer": f"{site}.example.org/"},
    ):
        assert requests.get(f"{site}/inputs/", headers=headers).status_code == 403
        files = {"files": exports[0].read_bytes()}
        assert requests.post(f"{site}/inputs/load", headers=headers, files=files).status_code == 403
    assert not Path(duckdb_db).exists()
    own = requests.get(site, headers={"Origin": site, "Sec-Fetch-Site": "same-origin", "Referer": f"{site}/"})
    assert (own.status_code, "frame-ancestors 'none'" in own.headers["Content-Security-Policy"]) == (200, True)


def test_the_command_listens_on_loopback_and_holds_nothing_open(duckdb_db, exports, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    bibmill.load(exports[0], duckdb_db)
    command = [sys.executable, "-m", "bibmill", "serve", "--port", "0", "--db", duckdb_db]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # pytest's workers ignore it
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as server:
        try:
            site = re.search(r"http://\S+", server.stderr.readline())[0]
            assert [it.laddr.ip for it in server.net_connections()] == ["127.0.0.1"]
            assert len(words(get(site), ".works li")) == 2
            assert duckdb_db not in [it.path for it in (*server.open_files(), *server.memory_maps())]
            bibmill.load(exports[1], duckdb_db)
            assert len(words(get(site), ".works li")) == 4
            server.send_signal(signal.SIGINT)
            assert (server.stderr.read(), server.wait()) == ("", 0)
        finally:
            if server.poll() is None:
                server.kill()


def test_a_port_that_is_taken_is_named(duckdb_db):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("serve", "--port", taken.getsockname()[1], "--db", duckdb_db, timeout=60)
    assert (done.returncode, done.stderr.endswith("Give --port another.\n")) == (1, True)


def test_the_words_that_differ_are_marked():
    def marks(*texts):
        cells = compared("Title", list(texts)).cells
        assert ["".join(text for text, _ in cell) for cell in cells] == list(texts)
        return [[text for text, is_marked in cell if is_marked] for cell in cells]

    assert marks("Tides of the sea.", "TIDES OF THE SEA", "") == [[], [], []]
    assert marks("", "Eels: part 1", "Young wild eels, part 2") == [[], ["1"], ["Young wild", "2"]]
    assert marks("知识图谱构建", "知识图谱推理") == [["构建"], ["推理"]]
