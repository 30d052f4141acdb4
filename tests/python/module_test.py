import concurrent.futures
import json
import os
import pathlib
import re
import signal
import subprocess
import tempfile
import threading
import unittest

import nbclient
import nbformat
import pandas

import fabricast

SOURCE = pathlib.Path(__file__).resolve().parents[2]
TWO_HOSTS = """<?xml version='1.0'?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1"><zone id="z" routing="Full"><host id="a" speed="1Gf"/><host id="b" speed="1Gf"/>
<link id="l" bandwidth="{}GBps" latency="10us"/><route src="a" dst="b"><link_ctn id="l"/></route></zone></platform>"""


def typed(command):
    return json.loads(subprocess.run(["fabricast", *command.split(), "--json"], capture_output=True, check=True).stdout)


class ModuleTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)

    def test_a_run_is_the_commands_run(self):
        self.assertEqual(
            fabricast.run("fft", platform="sdumont", class_="X1120-GPU", nodes=2, gpus=[0, 1], size=64, jitter=0.1,
                          seed=None, settings={"mpi.gpu-aware": False}),
            typed("run fft --platform sdumont --class X1120-GPU --nodes 2 --gpus 0,1 --size 64 --jitter 0.1 "
                  "--set mpi.gpu-aware=no"))

    def test_sides_defaults_and_pages(self):
        study = fabricast.sweep("fft", size=(32, 32, 16), ranks=4, settings={"nic.count": None}, report="sweep.html",
                                vary={"grid": [None, (1, 4)], "seed": 2})
        typed_study = typed("sweep fft --size 32x32x16 --ranks 4 --vary grid=,1x4 --vary seed=2")
        self.assertEqual(study["rows"], typed_study["rows"])
        self.assertIn("fabricast sweep fft", pathlib.Path("sweep.html").read_text())
        fabricast.explain("pingpong", report="explain.html")
        self.assertIn("fabricast explain pingpong", pathlib.Path("explain.html").read_text())
        with self.assertRaisesRegex(fabricast.InputError, "ends in .html"):
            fabricast.explain("pingpong", report="explain.pdf")

    def test_one_process_runs_many_simgrid_platforms_from_many_threads(self):
        def seconds_at(rate):
            path = pathlib.Path(f"{rate}.xml")
            path.write_text(TWO_HOSTS.format(rate))
            return fabricast.run("pingpong", platform=path, bytes=10**6)["time_s"]

        rates = range(1, 41)
        with concurrent.futures.ThreadPoolExecutor(4) as threads:
            for rate, seconds in zip(rates, threads.map(seconds_at, rates)):
                self.assertAlmostEqual(seconds, 10e-6 + 1e-3 / rate, delta=1e-8)

    def test_bad_input_is_an_exception_and_the_next_call_works(self):
        with self.assertRaisesRegex(fabricast.InputError, "did you mean 'nodes'"):
            fabricast.run("fft", node=2)
        pathlib.Path("twice.xml").write_text(TWO_HOSTS.format(1).replace('id="b"', 'id="a"'))
        with self.assertRaisesRegex(ValueError, "twice.xml"):
            fabricast.run("pingpong", platform="twice.xml")
        pathlib.Path("latin.trace").write_bytes(b"fabricast-trace 1\nranks 1\nrank 0\nd\xe9j\xe0\nend\n")
        with self.assertRaisesRegex(fabricast.InputError, "latin.trace"):
            fabricast.replay("latin.trace")
        self.assertEqual(fabricast.run("pingpong")["ranks"], 2)

    def test_a_sweep_goes_into_pandas(self):
        study = fabricast.sweep("alltoall", bytes="4K", ranks_per_node=1, vary={"nodes": range(2, 5)}, output="a.csv")
        rows = pandas.DataFrame(study["rows"])
        self.assertEqual(list(rows["nodes"]), [2, 3, 4])
        self.assertEqual(rows["time_s"][1], fabricast.run("alltoall", bytes="4K", ranks_per_node=1, nodes=3)["time_s"])
        pandas.testing.assert_series_equal(rows["time_s"], pandas.read_csv("a.csv")["time_s"])

    def test_a_varied_value_may_be_a_list(self):
        rows = fabricast.sweep("allreduce", platform="a100-sxm4", vary={"gpus": [[0, 1], [0, 1, 2]]})["rows"]
        self.assertEqual([row["ranks"] for row in rows], [2, 3])

    def test_ctrl_c_stops_a_sweep(self):
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            fabricast.sweep("fft", nodes=8, vary={"seed": range(5000)})

    def test_explain_and_search_find_a_planted_bottleneck(self):
        job = {"nodes": 4, "ranks_per_node": 4, "bytes": "1M"}
        upgrades = fabricast.explain("alltoall", settings={"nic.bandwidth": "10Gb/s"}, **job)["upgrades"]
        self.assertIn(upgrades[0]["parameter"], ("nic.bandwidth", "nic.count"))
        found = fabricast.search("alltoall", vary={"nic.bandwidth": ["10Gb/s", "100Gb/s"]}, **job)
        self.assertIn("100Gb/s", found["answer"][0])

    def test_import_then_calibrate_then_validate(self):
        pathlib.Path("nodes.txt").write_text("NodeName=n[1-4] Sockets=2 CoresPerSocket=8 RealMemory=64000\n")
        machine = fabricast.import_machine("nodes.txt", "m.toml", settings={"nic.bandwidth": "50Gb/s"})
        self.assertEqual(machine["nodes"], 4)
        runs = fabricast.run("pingpong", platform="m.toml", bytes="1M:16M", settings={"nic.efficiency": "60%"})
        pandas.DataFrame([{"workload": "pingpong", "bytes": run["options"]["bytes"], "time_s": run["time_s"]}
                          for run in runs["results"]]).to_csv("runs.csv", index=False)
        fit = fabricast.calibrate(["runs.csv"], "fitted.toml", platform="m.toml", fit=["nic.efficiency"],
                                  report="fit.html")
        self.assertAlmostEqual(pandas.DataFrame(fit["values"]).set_index("key")["number"]["nic.efficiency"], 0.6, 1)
        judged = fabricast.validate("runs.csv", platform="fitted.toml", report="judged.html")
        self.assertLess(judged["summary"]["worst_error"], 0.02)
        for page in ("fit.html", "judged.html"):
            self.assertIn("runs.csv", pathlib.Path(page).read_text())

    def test_the_notebook_runs(self):
        notebook = nbformat.read(SOURCE / "tools/python/example.ipynb", as_version=4)
        nbclient.NotebookClient(notebook, timeout=300).execute()
        shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
        self.assertTrue(any("image/png" in data for data in shown))

    def test_the_documented_program_runs(self):
        programs = re.findall(r"```python\n(.*?)```", (SOURCE / "docs/libraries.md").read_text(), re.DOTALL)
        self.assertTrue(programs)
        for program in programs:
            exec(program, {})


if __name__ == "__main__":
    unittest.main()
