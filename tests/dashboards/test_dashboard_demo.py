"""Every page of the synthetic demo, in a browser."""

import io
import re
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import psutil
import pytest
from browsing import PAGES, Visitor, served
from firefox import FIREFOX, firefox

import comorbase
from export.exported import COUNT, numbers

CHARTS = {"": 1, "cohorts": 5, "effects": 8, "network": 6, "phenotypes": 4, "subgroups": 13, "risk": 9, "catalogue": 0}
PICTURE = "document.querySelector('.canvas canvas').toDataURL()"


@pytest.fixture(scope="module")
def server(demo):
    with served(demo) as running:
        yield running


@pytest.fixture(scope="module")
def visitor(browser, server):
    visitor = Visitor(browser, server[0])
    visitor.open()
    return visitor


def value(demo, sql):
    with comorbase.connect(demo, functions=False) as con:
        return con.execute(sql).fetchall()[0][0]


@pytest.mark.parametrize("name", PAGES)
def test_every_tab_draws_and_every_download_is_filtered(visitor, name):
    visitor.follow(name)
    page, charts, counted = visitor.page, 0, 0
    for tab in visitor.tabs():
        assert "Nothing to show" not in visitor.text(), tab
        drawn = page.locator(".js-plotly-plot:visible, .canvas canvas").count()
        files = list(visitor.downloads())
        assert drawn <= min(len(files), page.get_by_role("button", name="SQL").count()), tab
        assert not page.locator('[data-title*="ownload"], [aria-label*="ownload as"], .gl-container canvas').count()
        charts += drawn
        for file, text in files:
            table = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
            assert not {"person_id", "person_key"} & set(table), file
            for column in filter(COUNT.search, table):
                counts = numbers(table[column]).dropna()
                assert ((counts % 5 == 0) & ~counts.between(1, 7)).all(), (file, column)
                counted += len(counts)
    assert charts >= CHARTS.get(name, 0)
    assert counted or name in ("disease", "catalogue")


def test_the_network_is_searched_by_name_and_the_url_keeps_the_selection(visitor, demo):
    features = value(demo, "SELECT count(DISTINCT feature) FROM phenotypes.feature_items WHERE category = 'E66'")
    visitor.open("network")
    visitor.choose("Diagnosis", "Obesity")
    assert f"Features with E66 Obesity: {features}" in visitor.wait_for("The clusters of E66 Obesity")
    lit = value(demo, "SELECT min(feature) FROM phenotypes.feature_items WHERE category = 'E66'")
    visitor.choose("Feature", lit.split()[0])
    title = re.search(r".* and its neighbours", visitor.wait_for("What it predicts"))[0]
    assert "code=E66" in visitor.page.url
    assert title in visitor.open(visitor.page.url.rpartition("/")[2] + "&colour=chapter")
    assert "Diseases of the circulatory system" in visitor.page.locator(".canvas .key").text_content()
    visitor.page.get_by_role("button", name="SQL").first.click()
    visitor.page.get_by_test_id("stPopoverBody").get_by_role("link", name="phenotypes.nodes").click()
    text = visitor.settled("Made from")
    assert value(demo, "SELECT description FROM meta.views WHERE name = 'phenotypes.nodes'") in text
    visitor.page.get_by_test_id("stCode").filter(has_text="SELECT").first.wait_for()


def test_the_zoom_outlives_a_click_and_is_in_the_link(visitor, demo):
    def linked(key):
        return parse_qs(urlsplit(page.url).query).get(key, [None])[0]

    def shows(picture):
        page.wait_for_function(f"picture => {PICTURE} === picture", arg=picture, polling=200)

    feature, x, y = value(demo, "SELECT (feature, x, y) FROM phenotypes.nodes ORDER BY x * x + y * y DESC, feature")
    visitor.open(f"network?zoom={x:.4f}_{y:.4f}_20")
    page = visitor.page
    middle, tip = page.locator(".canvas .area"), page.get_by_role("tooltip")
    middle.hover()
    assert all(item in tip.inner_text() for item in feature.split())
    page.mouse.wheel(0, -300)
    page.wait_for_url(lambda url: not url.endswith("_20"))
    zoom = linked("zoom")
    assert float(zoom.split("_")[2]) > 25
    middle.click()
    visitor.wait_for("What it predicts")
    assert (linked("feature"), linked("zoom")) == (feature, zoom)

    page.evaluate("document.fonts.ready.then(() => new Promise(requestAnimationFrame))")
    picture = page.evaluate(PICTURE)
    page.set_viewport_size({"width": 1024, "height": 1000})
    page.wait_for_function(f"picture => {PICTURE} !== picture", arg=picture, polling=200)
    page.set_viewport_size({"width": 1440, "height": 1000})
    shows(picture)
    visitor.open(page.url.rpartition("/")[2])
    shows(picture)
    page.get_by_role("button", name="Show all").click()
    page.wait_for_url(lambda url: "zoom" not in url)
    assert page.evaluate(PICTURE) != picture


def test_a_disease_is_found_by_words_and_leads_onward(visitor):
    visitor.open("disease")
    visitor.type("Disease", "diabetes type 2").wait_for()
    visitor.page.keyboard.press("Enter")
    visitor.wait_for("Crude incidence of E11")
    visitor.page.get_by_text("More on the page Burden").click()
    visitor.wait_for("Standardised incidence of E11")


@pytest.mark.skipif(not FIREFOX, reason="Firefox is not on the PATH")
def test_the_main_pages_in_firefox(server):
    with firefox() as read:
        assert "100,000" in read(server[0])
        address = server[0].partition("/?")[0]
        for path, said in {"cohorts": "Table 1", "network": "links", "disease?code=E66": "Crude incidence"}.items():
            assert said in read(f"{address}/{path}")


def test_the_threshold_moves(visitor, demo):
    visitor.open("risk?outcome=nephropathy&tab=Fairness&threshold=0.05")
    visitor.page.get_by_role("slider").press("ArrowRight")
    visitor.wait_for("Fairness at a threshold of 6%")
    assert "threshold=0.06" in visitor.page.url


def test_a_view_of_persons_has_no_download(visitor):
    assert "person_id" in visitor.open("catalogue?view=subgroups.members")
    assert not list(visitor.downloads())


def test_the_server_talks_to_loopback_only(server):
    sockets = psutil.Process(server[1].pid).net_connections()
    assert [found.laddr.ip for found in sockets if found.status == "LISTEN"] == ["127.0.0.1"]
    assert all(found.raddr.ip == "127.0.0.1" for found in sockets if found.raddr)
