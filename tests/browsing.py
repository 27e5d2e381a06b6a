"""Open pages in Chromium, and check what every page must do."""

import os
import shutil
from contextlib import contextmanager

import pytest

PHONE = {"width": 360, "height": 740}


@contextmanager
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("needs chromium on the path")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, chromium_sandbox=os.geteuid() != 0)  # not for root


@contextmanager
def visiting(browser, address, **options):
    """A tab, which must raise no error and ask for nothing outside `address`."""
    with browser.new_context(**options) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        own = (address, f"blob:{address}")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(address)
        yield page
        assert not faults


def check_look(page):
    """It fits a phone, follows dark mode, and prints dark on white."""
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    for media, dark in (("screen", True), ("print", False)):
        page.emulate_media(media=media, color_scheme="dark")
        paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (paper != "rgb(255, 255, 255)") == dark
    page.emulate_media(media="screen", color_scheme="light")
