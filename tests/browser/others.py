"""Firefox and WebKit through Selenium, with those steps of a `Visit` that the main path takes."""

import base64
import glob
import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from benchmarks.driver import IS_QUIET

# The file as the app hands it to the browser, whose own saving a test cannot see in WebKit.
CATCH_DOWNLOAD = """
    const done = arguments[0];
    HTMLAnchorElement.prototype.click = async function () {
        const reader = new FileReader();
        reader.onload = () => done([this.download, reader.result]);
        reader.readAsDataURL(await (await fetch(this.href)).blob());
    };
    [...document.querySelectorAll("button")].find((button) => button.textContent === label).click();
"""


def _installed(browser, *names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        f"{browser} was not tried, since {names[0]} is not installed"
    )


def firefox(_):
    options = webdriver.FirefoxOptions()
    options.binary_location = _installed("Firefox", "firefox-esr", "firefox")
    options.add_argument("-headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(_installed("Firefox", "geckodriver")))


def webkit(stack):
    program, options = _installed("WebKit", "WebKitWebDriver"), webdriver.WebKitGTKOptions()
    options.binary_location = _installed(
        "WebKit", "MiniBrowser", *glob.glob("/usr/lib/*/webkit2gtk-*/MiniBrowser")
    )
    options.add_argument("--automation")
    screen = subprocess.Popen([_installed("WebKit", "Xvfb"), "-displayfd", "1"], stdout=subprocess.PIPE)
    stack.enter_context(screen), stack.callback(screen.terminate)
    env = os.environ | {"DISPLAY": f":{int(screen.stdout.readline())}"}
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(program, env=env))


@contextmanager
def visiting(start, url):
    with ExitStack() as stack:
        driver = stack.enter_context(start(stack))
        driver.set_window_size(1280, 900)
        driver.set_script_timeout(120)
        yield OtherVisit(driver, url)


class OtherVisit:
    def __init__(self, driver, url):
        self.driver, self.url = driver, url

    def settle(self):
        self.driver.execute_script("window.busyAt = performance.now()")
        WebDriverWait(self.driver, 120, 0.02).until(lambda d: d.execute_script(f"return ({IS_QUIET})(200)"))
        return self

    def open(self, path):
        self.driver.get(self.url + path)
        return self.settle()

    def reload(self):
        self.driver.refresh()
        return self.settle()

    def upload(self, path):
        self.driver.find_element("css selector", 'input[aria-label="Upload"]').send_keys(str(path))
        return self.settle()

    def drag(self, start, end):
        canvas = self.driver.find_element("css selector", "canvas.upper-canvas")
        size, mouse = canvas.size, webdriver.ActionChains(self.driver, duration=50)
        first, last = (
            (round((x - 0.5) * size["width"]), round((y - 0.5) * size["height"])) for x, y in (start, end)
        )
        mouse.move_to_element_with_offset(canvas, *first).click_and_hold()
        mouse.move_to_element_with_offset(canvas, *last).release().perform()
        return self.settle()

    def download(self, label, _=0):
        name, uri = self.driver.execute_async_script(f"const label = {label!r}; {CATCH_DOWNLOAD}")
        return name, base64.b64decode(uri.split(",")[1])

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")
