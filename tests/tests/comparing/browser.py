"""Works a comparison's pages in Chromium, as a reader would.

`browser.py FOLDER GROUP` runs each check whose name starts with GROUP, on a fresh page.
"""

import csv
import shutil
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlparse

from playwright.sync_api import expect, sync_playwright

FOLDER = Path(sys.argv[1]).resolve()
COMPARISON = (FOLDER / "report.html").as_uri()
BAYESIAN = (FOLDER / "runs/bayesian/seed-0/report.html").as_uri()
HOSTILE = "</script><b>x</b>"
SHOWN_LINES = """canvas => {
  const chart = Chart.getChart(canvas);
  return chart.data.datasets.filter((it, index) => !it.isEdge && chart.isDatasetVisible(index)).map(it => it.label);
}"""


def plot(page, title):
    return page.locator(".plot:visible", has=page.locator(f"canvas[aria-label^='{title}']")).first


def linked_files(page):
    return [Path(unquote(urlparse(link).path)) for link in page.evaluate("[...document.links].map(it => it.href)")]


def slide(page, percent):
    page.locator("input[type=range]").fill(str(percent))


def shown_steps(page):
    return set(page.locator(".seed img:visible").evaluate_all("all => all.map(it => it.dataset.step)"))


def mixture_pages_are_offline_and_keep_names_as_text(page):
    for address in [COMPARISON, BAYESIAN]:
        page.goto(address)
        for button in page.locator("nav button").all():
            button.click()
        assert page.locator("b").count() == 0
        assert page.evaluate("performance.getEntriesByType('resource').length") == 0
        assert page.locator("img:visible").evaluate_all("all => all.every(it => it.src.startsWith('data:'))")


def mixture_legend_keeps_the_chosen_methods(page):
    canvas = plot(page, "SWD").locator("canvas")
    for name in ["plain", HOSTILE]:
        page.locator(".keys").get_by_text(name).click()
    page.mouse.move(0, 0)
    assert set(canvas.evaluate(SHOWN_LINES)) == {"plain", HOSTILE, "real data"}
    for name in ["plain", HOSTILE]:
        page.locator(".keys").get_by_text(name).click()
    assert len(canvas.evaluate(SHOWN_LINES)) == 4


def mixture_curve_gives_its_value_under_the_pointer(page):
    canvas = plot(page, "SWD").locator("canvas")
    point = canvas.evaluate("""canvas => {
      const chart = Chart.getChart(canvas);
      const { x, y } = chart.getDatasetMeta(chart.data.datasets.findIndex(it => it.label === "plain")).data.at(-1);
      return { x: x - 1, y };
    }""")
    canvas.hover(position=point)
    page.wait_for_timeout(200)
    name, value = canvas.evaluate("canvas => Chart.getChart(canvas).tooltip.body[0].lines[0]").split(": ")
    rows = csv.DictReader((FOLDER / "summary.csv").read_text().splitlines())
    mean = next(float(row["mean"]) for row in rows if (row["variant"], row["metric"]) == ("plain", "swd"))
    assert name == "plain" and abs(float(value.split()[0]) / mean - 1) < 1e-3, (name, value, mean)


def mixture_charts_are_wide_and_can_be_enlarged(page):
    canvas = plot(page, "SWD").locator("canvas")
    assert canvas.bounding_box()["width"] > 370
    plot(page, "SWD").get_by_text("Enlarge").click()
    page.wait_for_timeout(300)
    assert canvas.bounding_box()["width"] > 1100 and canvas.bounding_box()["height"] > 500


def mixture_plots_and_tables_are_linked_as_files(page):
    for address, tables in [
        (COMPARISON, {"results.csv", "summary.csv", "summary.md", "summary.tex"}),
        (BAYESIAN, set()),
    ]:
        page.goto(address)
        files = linked_files(page)
        assert all(file.is_file() for file in files) and tables | {"curves.csv"} <= {file.name for file in files}
        for ending, start in {".svg": b"<svg", ".pdf": b"%PDF"}.items():
            drawn = [file for file in files if file.suffix == ending]
            assert len(set(drawn)) == page.locator("canvas").count()
            assert all(file.read_bytes().startswith(start) for file in drawn)
    assert all(name in (FOLDER / "plots/swd-by-steps.svg").read_text() for name in ["plain", "bayesian", "real data"])
    curves = list(csv.DictReader((FOLDER / "curves.csv").read_text().splitlines()))
    assert [row["x"] for row in curves if (row["plot"], row["series"]) == ("swd-by-steps", "plain")] == ["6", "12"]


def mixture_table_links_to_runs_that_name_their_variant_and_link_back(page):
    page.locator(".ranking tr", has_text="bayesian").first.get_by_role("link", name="1").click()
    expect(page.locator("h1")).to_contain_text("bayesian, seed 1")
    page.locator(".brand a").click()
    expect(page).to_have_url(COMPARISON)


def mixture_slider_agrees_with_the_pictures_after_back(page):
    slide(page, 50)
    assert shown_steps(page) == {"6"}
    page.locator(".legend a:visible").first.click()
    page.go_back()
    page.wait_for_timeout(200)
    position = page.locator("input[type=range]").input_value()
    assert shown_steps(page) == {{"50": "6", "100": "12"}[position]}
    expect(page.locator("output")).to_contain_text(f"{position}%")


def mixture_two_variants_show_only_where_they_differ(page):
    keys = page.locator(".settings tbody th:visible")
    assert "chains.generator" in keys.all_inner_texts()
    for menu, name in zip(page.locator("select").all(), ["plain", HOSTILE], strict=True):
        menu.select_option(label=name)
    assert keys.count() > 0 and all(key.startswith("objective") for key in keys.all_inner_texts())
    assert page.locator(".settings thead th:visible").count() == 3


def mixture_plots_and_scores_are_explained(page):
    page.get_by_text("What the columns mean").click()
    expect(page.locator(".meanings")).to_contain_text("miss every mode")
    page.goto(BAYESIAN)
    expect(page.locator(".tiles")).to_contain_text("miss every mode")
    assert all(page.locator(".plot .note").all_text_contents())
    lines = plot(page, "Kinetic").locator("canvas").evaluate("canvas => Chart.getChart(canvas).data.datasets")
    assert {point["y"] for line in lines if line["label"] == "target" for point in line["data"]} == {0.25}
    legend = """canvas => {
      const { height, legendItems } = Chart.getChart(canvas).legend;
      return height > 0 && legendItems.map(item => item.text);
    }"""
    assert plot(page, "Kept generator").locator("canvas").evaluate(legend) == ["chain 0", "chain 1"]


def mixture_pages_fit_a_phone_and_names_stay_in_view(page):
    page.set_viewport_size({"width": 390, "height": 800})
    for address in [BAYESIAN, COMPARISON]:
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, address
    for table in page.locator(".scroll").all():
        assert table.evaluate("it => { it.scrollLeft = 1000; return it.scrollLeft }") > 0
        assert 0 <= table.locator("tbody th").first.bounding_box()["x"] < 20


def mixture_claims_all_modes_only_if_each_is_fair(page):
    runs = list(csv.DictReader((FOLDER / "results.csv").read_text().splitlines()))
    assert all(float(run["fair_modes"]) < 8 for run in runs)
    expect(page.locator("main")).not_to_contain_text("covers all", use_inner_text=True)
    expect(page.locator(".chips small").first).to_have_text("fair modes")


def images_slider_moves_every_seed(page):
    for seed in range(5):
        page.locator(f"button[data-seed='{seed}']").first.click()
        for percent in [20, 60, 100]:
            slide(page, percent)
            expect(page.locator(".seed img:visible")).to_have_count(6)
            assert shown_steps(page) == {str(percent // 10)}, (seed, percent)


def images_are_drawn_at_their_own_size(page):
    for width in [1366, 390]:
        page.set_viewport_size({"width": width, "height": 2400})
        assert page.locator(".seed img:visible").evaluate_all("all => all.map(it => it.clientWidth)") == [338] * 6
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def images_in_a_page_that_was_sent_alone_are_never_broken(page):
    with tempfile.TemporaryDirectory() as elsewhere:
        page.goto(Path(shutil.copy(FOLDER / "report.html", elsewhere)).as_uri())
        slide(page, 20)
        page.wait_for_timeout(1000)
        assert page.locator(".seed img:visible").evaluate_all("all => all.map(it => it.naturalWidth)") == [338] * 6


def stopped_variants_stay_in_one_table_with_live_links(page):
    expect(page.locator("main")).not_to_contain_text("differ in their data")
    assert page.locator(".ranking").count() == 1
    files = linked_files(page)
    assert all(file.is_file() for file in files) and any("fisher" in file.parts for file in files)


def stopped_run_gives_the_subset_size_that_was_used(page):
    page.goto((FOLDER / "runs/fisher/seed-0/report.html").as_uri())
    expect(page.locator("main")).to_contain_text("kid subset size 25.")


def apart_tables_count_their_own_variants(page):
    captions = page.locator("section:has(.ranking) .bar .note").all_inner_texts()
    assert "2 variants" in captions[0] and "1 variant " in captions[1], captions
    assert "3 variants" not in (FOLDER / "summary.tex").read_text()


with sync_playwright() as playwright:
    flags = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
    checks = [check for name, check in dict(globals()).items() if name.startswith(f"{sys.argv[2]}_")]
    assert checks
    errors = []
    for check in checks:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "ERR_FILE_NOT_FOUND" in message.text or errors.append(message.text))
        page.goto(COMPARISON)
        check(page)
        assert not errors, (check.__name__, errors)
        page.close()
