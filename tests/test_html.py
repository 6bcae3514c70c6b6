import os
import re

import pytest
from selenium import webdriver
from selenium.webdriver.common.keys import Keys

ATTACK = "\"'><img src=x onerror=alert(1)><script>document.title='owned'<\\script>{{facts}}"


@pytest.fixture
def page(shop, cli, outside_program, tmp_path):
    options = webdriver.ChromeOptions()
    options.binary_location = outside_program("chromium")
    quiet = "disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
    for flag in [
        "headless",
        "disable-gpu",
        *quiet.split(),
        *["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
    ]:
        options.add_argument(f"--{flag}")
    sections = f"# {ATTACK}\n\n{'Text. ' * 300}\n\n# {'W' * 300}\n\n@{ATTACK}\n\n{'Words. ' * 300}"
    shop.write({f".claude/rules/{ATTACK}/README.md": sections})
    cli("cost", "--format", "html", "-o", tmp_path / "cost.html")
    with webdriver.Chrome(options, webdriver.ChromeService(outside_program("chromedriver"))) as browser:
        browser.get((tmp_path / "cost.html").as_uri())
        yield browser


def contrast(first, second):
    def luminance(colour):
        channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
        linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    return max(luminance(first), luminance(second)) / min(luminance(first), luminance(second))


def test_hostile_text_stays_text_and_nothing_is_fetched(page):
    assert ATTACK in page.find_element("tag name", "body").text
    assert page.find_elements("css selector", "script, img, [onerror]") == []
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_the_keyboard_reaches_a_cell_and_shows_its_caption(page):
    page.find_element("tag name", "body").send_keys(Keys.TAB)
    shown = [caption.text for caption in page.find_elements("class name", "caption") if caption.is_displayed()]
    assert shown == [page.switch_to.active_element.get_attribute("aria-label")]
    assert shown[0].startswith("memory › CLAUDE.md › API: 1,9")


def test_it_fits_a_narrow_screen_and_is_legible_in_light_and_dark(page):
    page.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride", {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    )
    page.execute_script("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert page.execute_script("return document.documentElement.scrollWidth") <= 360
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        )
        for element in page.find_elements("css selector", "body, .file, .cell:not(.section)"):
            colour, background = (element.value_of_css_property(name) for name in ("color", "background-color"))
            assert contrast(colour, background) >= 4.5
        backgrounds.add(page.find_element("tag name", "body").value_of_css_property("background-color"))
    assert len(backgrounds) == 2
