"""The web app in headless Chromium, against what is known of its input."""

import csv
import os
import shlex
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from samples import FORMATS
from websamples import LETTERS, PSSM, parse_pssm

PATIENCE = 300_000
PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("install Chromium, or set CHROMIUM to its path")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def page(browser, server):
    faults = []
    with browser.new_context(base_url=server.url) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
        yield page
    assert faults == []


def submit(page, until="done", button="#run"):
    with page.expect_navigation():
        page.click(button)
    expect(page.locator("#state.done, #state.failed, #state.ready")).to_be_visible(timeout=PATIENCE)
    assert until in page.locator("#state").get_attribute("class"), page.locator(".error").all_inner_texts()


def upload(page, field, files):
    page.set_input_files(field, [{"name": n, "mimeType": "", "buffer": data} for n, data in files.items()])


def download(page, title):
    with page.expect_download() as arriving:
        page.get_by_role("link", name=title, exact=True).click()
    return arriving.value.suggested_filename, arriving.value.path().read_text()


def test_descriptors_from_a_refusal_and_a_failure_to_a_table(page, server, cli, tmp_path, monkeypatch):
    page.goto("/extract")
    upload(page, "#profiles", {f"my {n}.pssm": PSSM[: 1500 if n == 3 else None] for n in range(5)})
    page.fill("#filter", "PsePSSM")
    page.press("#filter", "Enter")
    expect(page.locator("[data-name=aac_pssm]")).to_be_hidden()
    page.check("[value=pse_pssm]")
    page.fill("[id='pse_pssm.lag']", "many")
    page.click("#run")
    expect(page.locator("#error")).to_be_in_viewport()
    expect(page.locator(".descriptor").first).to_contain_text("lag must be a whole number")
    page.fill("[id='pse_pssm.lag']", "5")
    expect(page.locator("[data-name=pse_pssm] .size")).to_have_text("120 per protein")

    submit(page, "failed")  # with the files that were chosen before the refusal
    expect(page.locator("#error")).to_be_in_viewport()
    expect(page.locator("#profiles-error")).to_contain_text("my 3.pssm")
    expect(page.locator("#profiles-error")).to_contain_text("If a protein cannot be used: Skip it")
    upload(page, "#profiles", {"my 3.pssm": PSSM})
    before = len(page.request.get("/library?q=Twice").text().split("<li>"))
    page.fill("#name", "Twice clicked")
    with page.expect_navigation():
        page.dblclick("#run")
    expect(page.locator("#size")).to_contain_text("5 rows and 121 columns", timeout=PATIENCE)
    assert len(page.request.get("/library?q=Twice").text().split("<li>")) == before + 1

    name, table = download(page, "Table (CSV)")
    rows, scores = list(csv.DictReader(table.splitlines())), parse_pssm(PSSM.decode())[1]
    assert (name, sorted(row["id"] for row in rows)) == ("Twice clicked.csv", [f"my {n}" for n in range(5)])
    expected = ((scores[5:] - scores[:-5]) ** 2).mean(axis=0)
    assert [float(rows[0][f"pse_pssm.lag_5.lag5_{a}"]) for a in LETTERS] == pytest.approx(expected)

    monkeypatch.chdir(tmp_path)
    page.click("#by-command summary")
    for link in page.locator("#reads a").all():
        (file := Path(link.inner_text())).parent.mkdir(exist_ok=True)
        file.write_bytes(page.request.get(link.get_attribute("href")).body())
    assert cli(*shlex.split(page.locator("#command").inner_text())[1:]).status == 0
    assert Path("features.csv").read_text() == table


def test_a_picture_on_a_phone_and_then_another(page):
    page.set_viewport_size(PHONE)
    page.goto("/profile")
    upload(page, "#profiles", {"old.pssm": PSSM})
    page.select_option("#kind", "conservation")
    submit(page)
    expect(page.locator(".picture")).not_to_have_js_property("naturalWidth", 0)
    fitted = page.locator(".picture").bounding_box()
    assert fitted["x"] + fitted["width"] <= PHONE["width"]
    page.get_by_label("Zoom in").click()
    assert page.locator(".picture").bounding_box()["width"] == pytest.approx(1.5 * fitted["width"], abs=2)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    page.click("#again")
    page.fill("#profiles_text", alignment := (FORMATS / "msa.a3m").read_text())
    submit(page)
    query = "".join(alignment.split(">")[1].splitlines()[1:])
    assert parse_pssm(download(page, "ASCII PSSM")[1])[0] == query


def test_sites_from_a_corrected_column_to_scores_along_the_sequence(page, sample):
    sites = [(id, at, a) for id in list(sample.made)[::3] for at, a in enumerate(sample.made[id], 1)]
    table = "".join(f"{id},{at},{at % 2},{'charged' if a in 'KRDE' else 'plain'}\n" for id, at, a in sites)
    charged = sum(a in "KRDE" for _, _, a in sites)
    page.goto("/train")
    page.select_option("#task", "classify")
    expect(page.locator("#pairs-field")).to_be_hidden()
    expect(page.locator("#labels-field")).to_contain_text("For sites")
    upload(page, "#profiles", {"made up.zip": sample.alignments()[2]})
    page.fill("#labels_text", f"protein,position,label,chemistry\n{table}")
    page.select_option("#split", "protein")
    page.select_option("#classifier", "logistic")
    page.fill("#folds", "2")
    page.fill("#name", "Charged sites")
    submit(page, "ready")
    expect(page.locator("#proteins-found")).to_have_text("20")
    expect(page.locator("#labels-found")).to_contain_text(f"1: {len(sites) // 2}")
    page.select_option("[id='columns.label']", "label=chemistry")
    submit(page, "ready", "#start")
    expect(page.locator("#labels-found")).to_contain_text(f"charged: {charged}")
    submit(page, "done", "#start")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("AUROC")

    page.click("#use")
    expect(page.locator("#first")).to_be_hidden()
    letters = sample.made["basic1"]
    page.fill("#profiles_text", letters)
    page.check("#aligned")
    submit(page)
    expect(page.locator("#model-used")).to_contain_text("Charged sites")
    expect(page.locator("#size")).to_contain_text("40 rows")
    assert "".join(page.locator("tbody td:nth-child(3)").all_inner_texts()) == letters[:25]
    positive = "charged" if charged < len(sites) / 2 else "plain"
    expect(page.locator("#key")).to_contain_text(f"The probability of the class “{positive}”")
    called = [
        mark == "called"
        for mark in page.locator(".track g").evaluate_all("all => all.map(g => g.classList[0])")
    ]
    assert (
        sum(
            mark == ((a in "KRDE") == (positive == "charged"))
            for mark, a in zip(called, letters, strict=True)
        )
        >= 36
    )


def test_the_page_notices_that_the_server_is_back(page, server):
    answers = iter([None, None])
    status = {"state": "waiting", "over": False, "text": "Waiting again"}
    page.route("**/status", lambda route: route.fulfill(json=status) if next(answers, 1) else route.abort())
    page.goto("/")
    page.set_content(
        '<span id="state"></span><p id="stage"></p><progress></progress><i data-status="/status"></i>'
    )
    page.evaluate("follow(document.querySelector('i'), 300)")
    expect(page.locator("#stage")).to_contain_text("The server does not answer")
    expect(page.locator("#stage")).to_have_text("Waiting again")
