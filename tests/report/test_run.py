"""The pages of `run` and `replay`."""

import json
import shlex
import struct
import xml.etree.ElementTree as ElementTree

from browser import MARKUP, PageTest, chart
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

TIMELINE = chart("timeline")
SURFACE = TIMELINE + " .overlay"

# Rank 1 computes for 3 ms and sends to rank 2, which then computes for 2 ms. Nobody waits for rank 0 or 3.
LATE_SENDER = """num_ranks 4
rank 0 { a: calc 1000000 }
rank 1 { a: calc 3000000
b: send 1000b to 2 tag 0
b requires a }
rank 2 { a: recv 1000b from 1 tag 0
b: calc 2000000
b requires a }
rank 3 { a: calc 4000000 }
""".replace("{ ", "{\n").replace(" }", "\n}")

HPL_DAT = """HPLinpack benchmark input file
Fabricast
HPL.out\n6\n1\n8000\n2\n128 256\n0\n1\n2\n2\n16.0\n1\n2\n1\n4\n1\n2\n1\n1\n2\n1 3\n1\n1\n2\n64\n0\n0\n1\n8
"""


class RunPage(PageTest):
    def axis_text(self):
        return self.text(TIMELINE + " > svg text")

    def test_the_answer_comes_first_and_the_command_last(self):
        words = shlex.split("run fft --size 128 --nodes 40 --ranks-per-node 2 --set 'nic.bandwidth=25 Gb/s'")
        result = self.report("", *words)
        self.assertEqual(
            self.text("h1"),
            f"The 128³ FFT takes {result['time_s'] * 1e3:.4g} ms on 40 nodes of generic, "
            "limited most by the bandwidth of the network cards.",
        )
        self.assertEqual(self.texts("h2")[-2:], ["Assumptions", "Reproduce it"])
        typed = ["fabricast", *words, "--report", "page.html", "--json"]
        self.assertEqual(shlex.split(self.text(".command pre")), typed)
        self.assertEqual(json.loads(self.fabricast(*words, "--json")), result)

        busiest = result["links"][0]
        fullest = chart("inside-a-node") + " .wire:last-of-type"
        self.assertIn(f"{busiest['name']} {busiest['utilisation']:.0%} of", self.tip(fullest, 0.5, 0.3))
        self.assertRegex(self.tip(chart("across-the-fabric") + " .wire:last-of-type"), r"\d+% of 3\.\d+ GB/s")
        self.pick(chart("inside-a-node") + " select", 1)
        self.assertNotIn(busiest["name"].split(".")[0] + ".", self.tip(fullest, 0.5, 0.3))
        self.find(chart("across-the-fabric") + " input").click()
        self.assertNotIn("100%", self.text(chart("across-the-fabric") + " > svg"))

        rows = len(self.texts("tbody tr"))
        self.find(".table > button").click()
        self.assertGreater(len(self.texts("tbody tr")), rows)

    def test_the_timeline_shows_the_critical_path_and_zooms(self):
        (self.folder / "late.goal").write_text(LATE_SENDER)
        self.report("replay late.goal --nodes 4 --jitter 0 --skew 0")
        self.assertIn("runs through 2 ranks and ends on rank 2", self.text("main"))
        self.assertIn("Critical path on rank 1 Lasts 3 ms", self.tip(SURFACE, 0.3, 0.37))
        self.assertIn("Rank 3: compute Lasts 4 ms", self.tip(SURFACE, 0.3, 0.95))
        self.assertIn("Rank 2: waiting", self.tip(SURFACE, 0.3, 0.82))
        self.assertIn("Compute 50% Waiting 50%", self.tip(SURFACE, 0.3, 0.1))

        whole = self.axis_text()
        self.assertIn("Time (ms)", whole)
        seen = {whole}
        for step in [
            lambda: self.press(TIMELINE, "Zoom in on time"),
            lambda: self.press(TIMELINE, "Later"),
            lambda: self.pointer(SURFACE).click_and_hold().move_by_offset(60, 0).release().perform(),
            lambda: self.pointer(SURFACE).key_down(Keys.CONTROL)
            .scroll_from_origin(ScrollOrigin.from_element(self.find(SURFACE)), 0, -100).key_up(Keys.CONTROL).perform(),
        ]:
            step()
            self.assertNotIn(self.axis_text(), seen)
            seen.add(self.axis_text())
        self.press(TIMELINE, "Reset")
        self.assertEqual(self.axis_text(), whole)

        self.assertEqual(len(self.texts(".critical-path")), 1)
        self.find(TIMELINE + " input").click()
        self.assertEqual(self.texts(".critical-path"), [])

        matrix = chart("communication-matrix")
        cell = matrix + " path[fill=transparent]"
        self.assertEqual(self.tip(cell, 0.6, 0.4), "From rank 1 to rank 2 Data 1 kB Messages 1")
        self.press(matrix, "Messages")
        self.assertIn("Messages sent", self.text(matrix + " > svg"))

        drawing = ElementTree.fromstring(self.save(TIMELINE, "SVG"))
        self.assertIn("Time (ms)", drawing.itertext())
        width, _ = struct.unpack(">II", self.save(TIMELINE, "PNG")[16:24])
        self.assertEqual(width, 3 * int(drawing.get("width")))

    def test_a_large_job_is_gathered(self):
        job = "--nodes 1100 --ranks-per-node 4 --set fabric.topology=torus"
        self.report(f"run alltoall --algorithm bruck --iterations 1 {job}")
        self.assertLess((self.folder / "page.html").stat().st_size, 4e6)
        self.assertRegex(self.axis_text(), r"One rank in \d+")
        self.assertIn("1,100 nodes, 9 to a box", self.text(chart("across-the-fabric")))
        before = self.axis_text()
        self.press(TIMELINE, "Zoom in on ranks")
        self.assertNotEqual(self.axis_text(), before)

    def test_unusual_jobs_have_sound_pages(self):
        self.fabricast("platform", "export", "--nodes", "2", "-o", "two.xml")
        for command, has_maps in [
            ("run hpl-ai --platform a100-sxm4 --n 20000 --seeds 2", True),
            ("run fft --platform two.xml --hostfile two.hosts --size 64", False),
            ("run barrier --ranks 1", False),
        ]:
            with self.subTest(command):
                self.report(command)
                self.assertEqual("Inside a node" in self.texts("h3"), has_maps)

    def test_names_that_hold_markup_stay_text(self):
        name = MARKUP.replace("/", "")
        (self.folder / f"{name}.goal").write_text(LATE_SENDER)
        (self.folder / "machine.toml").write_text(f"extends = 'generic'\nname = {json.dumps(MARKUP)}\n")
        self.report("replay --platform machine.toml --nodes 4", f"{name}.goal")
        self.assertIn(MARKUP, self.text("h1"))
        self.assertIn(name, self.driver.title)
        self.assertIn(f"{name}.goal", shlex.split(self.text(".command pre")))


class SeriesPage(PageTest):
    def test_a_range_of_sizes(self):
        results = self.report("run allreduce --nodes 4 --ranks-per-node 2 --bytes 0,8:2M:8")["results"]
        self.assertIn("at 0 B to", self.text("h1"))
        self.assertIn("Message size", self.text(chart("bus-bandwidth")))
        last_point = self.tip(chart("time") + " > svg > path", 0.95, 0.07)
        self.assertIn(f"2 MiB Time {results[-1]['time_s'] * 1e6:.4g} µs", last_point)
        for _ in range(2):
            self.press(".table", "Time")
        self.assertEqual(self.texts("td")[0], "2 MiB")

    def test_an_hpl_dat(self):
        (self.folder / "HPL.dat").write_text(HPL_DAT)
        results = self.report("run hpl --input HPL.dat")["results"]
        best = max(results, key=lambda result: result["gflops"])
        self.assertIn(f"NB = {best['options']['nb']} and a 2x2 grid: the best of 4 runs.", self.text("h1"))
