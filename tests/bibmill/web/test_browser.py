"""The site in a real browser."""

from urllib.parse import urlencode

from selenium.common.exceptions import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

import bibmill
from tests.library import MARKUP

_DROP = """
const dataTransfer = new DataTransfer();
for (const [name, text] of arguments[0]) dataTransfer.items.add(new File([text], name));
document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
"""


def wait_for(browser, text):
    shown = "return document.readyState === 'complete' && document.body.innerText.includes(arguments[0])"
    WebDriverWait(browser, 60, 0.05, [WebDriverException]).until(lambda _: browser.execute_script(shown, text))


def texts(browser, selector):
    return [element.text for element in browser.find_elements("css selector", selector)]


def resize(browser, width):
    size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)


def test_a_review_by_dropping_files_and_pressing_keys(browser, serve, duckdb_db, exports):
    def decisions():
        with bibmill.connect(duckdb_db) as library:
            return library.decisions()["decision"].to_pylist()

    browser.get(serve(duckdb_db))
    browser.execute_script(_DROP, [["notes.txt", "Ask Ann about the eels."]])
    wait_for(browser, "Nothing was loaded")
    assert texts(browser, "dialog p")[0].startswith("notes.txt")
    browser.execute_script(_DROP, [[path.name, path.read_text("utf-8")] for path in exports])
    wait_for(browser, "Loaded 5 records from 2 files.")
    assert texts(browser, "dd") == ["5", "1", "4"]

    browser.find_element("link text", "Review 1 doubtful pair").click()
    wait_for(browser, "Pair 1 of 1")
    assert sorted(texts(browser, "mark")) == ["181", "281"]
    for key, then, stored in (("d", "are left", ["split"]), ("u", "Pair 1 of 1", []), ("S", "are left", ["join"])):
        ActionChains(browser).send_keys(key).perform()
        wait_for(browser, then)
        assert decisions() == stored
    browser.find_element("link text", "Inputs").click()
    wait_for(browser, "PRISMA")
    assert texts(browser, "dd") == ["5", "2", "3"]
    assert browser.get_log("browser") == []


def test_a_file_in_another_encoding_is_loaded_once_that_is_chosen(browser, serve, duckdb_db, tmp_path):
    (tmp_path / "old.ris").write_text("TY  - JOUR\nTI  - 知识图谱\nER  - \n", "gb18030")
    browser.get(site := serve(duckdb_db))
    browser.find_element("id", "files").send_keys(str(tmp_path / "old.ris"))
    wait_for(browser, "old.ris, line 2")
    browser.find_element("xpath", "//button[.='Read as Chinese']").click()
    wait_for(browser, "Loaded 1 record from 1 file.")
    browser.get(site)
    assert texts(browser, ".works h3") == ["知识图谱"]


def test_each_page_fits_and_shows_text_as_text(browser, serve, library_file):
    site, odd = serve(library_file), urlencode({"name": MARKUP})
    pages = ["/?source=file", "/charts?source=file", "/rankings", "/network?source=file", f"/person?{odd}"]
    for page in (*pages, f"/venue?{odd}", "/work?" + urlencode({"id": "odd:{a, b}"})):
        browser.get(site + page)
        assert MARKUP in browser.find_element("tag name", "main").get_property("textContent"), page
        assert browser.find_elements("tag name", "img") == []
        for width in (375, 1280):
            resize(browser, width)
            assert browser.execute_script("return document.documentElement.scrollWidth") <= width, page
        fetched = browser.execute_script("return performance.getEntriesByType('resource').map(it => it.name)")
        assert all(address.startswith(f"{site}/static/") for address in fetched)
    assert browser.get_log("browser") == []


def test_the_views_are_linked(browser, serve, library_file):
    resize(browser, 1280)
    browser.get(serve(library_file) + "/network")
    browser.find_element("css selector", "circle[aria-label='Lian Qiao 0001']").click()
    browser.find_element("link text", "Their network").click()
    wait_for(browser, "author Lian Qiao 0001")
    browser.find_element("css selector", "circle[aria-label='Zoë Märklund']").click()
    assert texts(browser, ".chosen p")[0].startswith("7 works")
    browser.find_element("link text", "Charts").click()
    wait_for(browser, "Works per year")
    bar = browser.find_element("css selector", ".bars a")
    year, count = bar.get_attribute("title").splitlines()[0].split(": ")
    bar.click()
    wait_for(browser, f"{count} the newest first")
    assert {facts.split()[0] for facts in texts(browser, ".works .facts")} == {year}
    ActionChains(browser).send_keys("/", "zzzz", Keys.ENTER).perform()
    wait_for(browser, "No work was found")
    assert len(texts(browser, ".chip")) == 2
    assert browser.get_log("browser") == []
