"""The pages of `sweep`, `search` and `explain`."""

import json

from browser import MARKUP, PageTest, chart

FFT = "fft --size 128 --ranks-per-node 4"

PURCHASE = f"""
format = 1
title = {json.dumps(MARKUP)}
job = {{ workload = "fft", size = 256, ranks-per-node = 4 }}
cases = {{ {json.dumps(MARKUP)} = {{ layout = "slabs" }}, pencils = {{ layout = "pencils" }} }}
vary = {{ nodes = [2, 4, 8], nic.bandwidth = ["25Gb/s", "50Gb/s", "100Gb/s", "200Gb/s"] }}
search = {{ target-time = "40 ms", budget = 50_000, repeat = "seeds" }}
prices = {{ currency = "EUR", node = 10_000, nic = 700 }}
power = {{ node = 600 }}
"""


class StudyPages(PageTest):
    def test_scaling_stands_beside_the_ideal(self):
        sweep = self.report(f"sweep {FFT} --vary nodes=1,2,4,8 --vary nic.bandwidth=25Gb/s,100Gb/s")
        self.assertIn(self.text("h1"), sweep["answer"][0].replace(" us", " µs"))
        self.assertIn("nic.bandwidth=100Gb/s ideal", self.text(chart("efficiency") + " > svg text"))
        self.assertRegex(self.tip(chart("speed-up") + " > svg > path", 0.05, 0.93), "nodes=1 .* Efficiency 100%")
        self.press("main", "nic.bandwidth")
        self.assertIn("nodes=8", self.text(chart("rate") + " > svg text"))
        self.assertEqual(self.texts(chart("efficiency")), [])

    def test_names_are_ranked_and_failures_told(self):
        self.report("sweep fft --size 16 --ranks 32 --vary layout=pencils,slabs,bricks --vary grid=4x8,5x5")
        self.assertIn("layout=pencils grid=4x8", self.text(chart("time") + " > svg text"))
        self.assertIn("What could not run", self.texts("h2"))

    def test_a_search_shows_its_front_and_winners(self):
        (self.folder / "purchase.toml").write_text(PURCHASE)
        search = self.report("search purchase.toml")["search"]
        self.assertIn(MARKUP, self.driver.title)
        front = self.text(chart("time-against-cost") + " > svg text")
        for text in ("Cost in EUR", "target time", "budget"):
            self.assertIn(text, front)
        for verdict in search["verdicts"]:
            first_bar = chart(verdict["goal"].replace("_", "-")) + " .has-tip"
            self.assertIn(search["candidates"][verdict["winner"]]["name"], self.tip(first_bar))
        self.press("main", "Energy")
        self.assertIn("Energy (J)", self.text(chart("time-against-energy")))
        self.pick("select", 2)
        self.assertIn("nic.bandwidth=100Gb/s", self.text(chart("time") + " > svg text"))
        self.assertIn(b"&lt;img", self.save(chart("time"), "SVG"))

    def test_upgrades_are_ranked(self):
        explanation = self.report(f"explain {FFT} --nodes 4 --set nic.bandwidth=10Gb/s")
        self.assertIn("limited most by the bandwidth of the network cards.", self.text("h1"))
        best = max(explanation["upgrades"] + explanation["combined_upgrades"], key=lambda each: each["speedup"])
        self.assertEqual(self.texts("td")[0], f"{best['speedup']:.2f}×")
        self.assertIn("A perfect network", self.tip(chart("upgrades-best-first") + " .has-tip"))
        self.assertIn("If an assumed value is wrong", self.texts("h2"))
