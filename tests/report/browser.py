"""Writes reports with the built program, and works them in headless Chromium."""

import atexit
import functools
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from selenium.webdriver import ActionChains, Chrome, ChromeOptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("FABRICAST", str(ROOT / "build/bin/fabricast"))
LAPTOP, PHONE = 1280, 375
MARKUP = "</script><img src=x onerror=alert(1)><b>&amp;'\"<!--"


@functools.cache
def chromium():
    """One browser serves all the tests."""
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "disable-gpu", "disable-background-networking", "disable-component-update",
                 "disable-dev-shm-usage", "hide-scrollbars", "host-resolver-rules=MAP * ~NOTFOUND"]:
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root without it
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    options.add_experimental_option("perfLoggingPrefs", {"enablePage": False})
    driver = Chrome(service=Service(shutil.which("chromedriver")), options=options)
    atexit.register(driver.quit)
    return driver


def settle():
    """Wait until the charts are drawn."""
    chromium().execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")


def resize(width, height=900):
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    chromium().execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    settle()


def load(path, width=LAPTOP):
    resize(width)
    chromium().get(Path(path).resolve().as_uri())
    settle()


class PageTest(unittest.TestCase):
    """Every test also fails on a console error, and on a request for anything but the page itself."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.driver = chromium()
        self.opened = set()
        for log in ("browser", "performance"):
            self.driver.get_log(log)

    def tearDown(self):
        self.assertEqual([entry["message"] for entry in self.driver.get_log("browser")], [])
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        urls = {each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"}
        self.assertEqual({url for url in urls if not url.startswith(("blob:", "data:"))}, self.opened)

    def fabricast(self, *words):
        done = subprocess.run([PROGRAM, *words], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def report(self, command, *words):
        """Open the report of a command, and return its JSON document. `words` may hold spaces."""
        document = json.loads(self.fabricast(*command.split(), *words, "--report", "page.html", "--json"))
        self.open("page.html")
        return document

    def open(self, name):
        """Also checks that the page is sound at the widths of a phone and a laptop."""
        self.opened.add((self.folder / name).resolve().as_uri())
        load(self.folder / name, PHONE)
        self.check_layout()
        resize(LAPTOP)
        self.check_layout()

    def check_layout(self):
        page = self.driver.execute_script("""return {
            overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
            text: [...document.querySelectorAll("header, main")].map((part) => part.textContent).join(" "),
            empty: [...document.querySelectorAll("figure > svg")].filter((chart) => !chart.firstChild).length,
            strays: document.querySelectorAll("img, b").length}""")
        self.assertTrue(self.text("h1").endswith("."))
        self.assertNotRegex(page.pop("text"), r"NaN|undefined|Infinity|∞|\[object")
        self.assertEqual(page, {"overflow": 0, "empty": 0, "strays": 0})

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
        return [text.replace("\xa0", " ") for text in self.driver.execute_script(script, selector)]

    def text(self, selector):
        return " ".join(self.texts(selector))

    def press(self, within, name):
        """The button with that text or description."""
        self.find(within).find_element(By.XPATH, f".//button[. = '{name}' or @aria-label = '{name}']").click()
        settle()

    def pick(self, selector, index):
        Select(self.find(selector)).select_by_index(index)
        settle()

    def pointer(self, selector, across=0.5, down=0.5):
        """Actions that start with the pointer at these shares of an element's width and height."""
        x, y = self.driver.execute_script("""
            arguments[0].scrollIntoView({block: "center"});
            const box = arguments[0].getBoundingClientRect();
            return [box.x + box.width * arguments[1], box.y + box.height * arguments[2]]""",
                                          self.find(selector), across, down)
        settle()
        actions = ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(round(x), round(y))
        return actions

    def tip(self, selector, across=0.5, down=0.5):
        self.pointer(selector, across, down).perform()
        return self.text("#tip:not([hidden]) :is(strong, dt, dd)")

    def save(self, within, kind):
        """The bytes of a chart, saved as SVG or PNG."""
        behaviour = {"behavior": "allow", "downloadPath": str(self.folder)}
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)
        self.press(within, kind)
        saved = self.folder / f"{self.find(within).get_attribute('data-name')}.{kind.lower()}"
        WebDriverWait(self.driver, 20, 0.05).until(lambda _: saved.exists() and saved.stat().st_size > 0)
        return saved.read_bytes()


def chart(name):
    """The selector of the figure with this title, in lower case and with dashes."""
    return f"figure[data-name='{name}']"
