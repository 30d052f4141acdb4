"""The pages of `validate` and `calibrate`."""

import json

from browser import MARKUP, PageTest, chart

SIZES = [8, 1024, 65536, 1 << 20, 1 << 22, 1 << 24]


class CalibrationPages(PageTest):
    def measure(self, name, *settings):
        """Write a run table of two benchmarks, as a machine with these settings would give it."""
        lines = ["workload,nodes,ranks-per-node,bytes,time_s"]
        for workload in ("pingpong", "bandwidth"):
            job = f"run {workload} --nodes 2 --ranks-per-node 1 --json --bytes {','.join(map(str, SIZES))}"
            results = json.loads(self.fabricast(*job.split(), *(f"--set={each}" for each in settings)))["results"]
            lines += [f"{workload},2,1,{size},{result['time_s']}" for size, result in zip(SIZES, results)]
        (self.folder / name).write_text("\n".join(lines) + "\n")

    def test_a_slow_machine_is_diagnosed(self):
        name = MARKUP.replace("/", "") + ".csv"
        self.measure(name, "nic.bandwidth=50Gb/s")
        validation = self.report("validate", name)
        likeliest = validation["health"]["findings"][0]["suspects"][0]
        self.assertIn(f"likely because {likeliest['fault']}.", self.text("h1"))
        self.assertIn(f"{validation['summary']['worst_error']:.0%}", self.texts(".facts dd"))
        self.assertIn("pcie.latency = ", self.text("section:nth-last-child(2) table"))
        self.assertIn("Predicted time", self.text(chart("predicted-against-measured")))

        largest = self.tip(chart("time-by-size") + " > svg > path", 0.95, 0.07)
        self.assertIn(name, largest)
        self.assertRegex(largest, r"16 MiB .* Error −(49|50)%")
        self.pick("select", 1)
        self.assertNotEqual(self.tip(chart("time-by-size") + " > svg > path", 0.95, 0.07), largest)

    def test_a_fit_shows_what_it_changed(self):
        self.measure("runs.csv", "nic.efficiency=80%")
        self.report("calibrate runs.csv -o fitted.toml --fit nic.efficiency")
        self.assertRegex(self.text("h1"), r"Fitting 1 value of generic brings the median error from \d+")
        self.assertRegex(self.tip(chart("how-far-each-value-moved") + " .has-tip"), r"nic.efficiency .* Fitted (79|80)")

        self.report("validate runs.csv --platform fitted.toml")
        self.assertIn("100% of the runs are inside", " ".join(reversed(self.texts(".facts dd, .facts dt"))))
