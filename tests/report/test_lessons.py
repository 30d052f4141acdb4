"""The pages of `fabricast lesson`: a lesson, the index and the key."""

import json

from browser import LAPTOP, MARKUP, PHONE, ROOT, PageTest, chart, resize, settle


class LessonPages(PageTest):
    def predict(self, part, choice):
        self.find(f"#part-{part} label:nth-of-type({choice + 1})").click()
        self.press(f"#part-{part}", "Run the experiment")
        settle()

    def check_both_widths(self):
        for width in (PHONE, LAPTOP):
            resize(width)
            self.check_layout()

    def test_an_answer_waits_for_the_prediction(self):
        first, second = self.report("lesson 1")["parts"]
        self.assertEqual(self.texts("main h2"), ["Part 1 of 2. " + first["title"], "Reproduce it"])
        self.assertEqual(self.texts(".answer, figure, .correct, .steps"), [])
        self.assertFalse(self.find("#part-1 button").is_enabled())

        self.predict(1, 0)
        self.assertIn("Not A, but D. It takes", self.text(".answer"))
        self.assertIn(first["choices"][3], self.text(".correct"))
        self.assertFalse(self.find("#part-1 input").is_enabled())
        self.assertEqual(self.texts("#part-2 :is(.answer, figure), .exercises"), [])

        self.predict(2, second["correct"])
        self.assertIn("Yes, it is A.", self.text("#part-2 .answer"))
        self.assertIn("fabricast run pingpong", self.text(".exercises"))
        self.assertEqual(self.texts(".solution"), [])

    def test_controls_switch_among_the_cases(self):
        part = self.report("lesson 1")["parts"][0]
        self.predict(1, 3)
        self.assertIn("By hand", self.text(chart("the-experiment") + " > svg text"))
        self.press(chart("the-experiment"), "Rate reached")
        self.assertIn("GB/s", self.text(chart("the-experiment") + " > svg text"))

        self.pick(".one-run select", 1)
        self.press(".one-run", "25Gb/s")
        case = next(each for each in part["cases"] if each["labels"] == [1, 0])
        self.assertEqual(self.text(".one-run pre"), case["command"])
        number, unit = self.text(".picked strong").split()
        self.assertAlmostEqual(float(number) * {"ns": 1e-9, "µs": 1e-6}[unit] / case["values"][0], 1, 2)
        settle()
        self.assertIn("latency", self.texts(".one-run svg text"))
        self.assertIn(b"<svg", self.save(chart("the-experiment"), "SVG"))

    def test_every_exported_page(self):
        written = json.loads(self.fabricast("lesson", "--export", "class", "--seed", "4", "--json"))
        *pages, index = written["pages"]
        self.open(index)
        links = self.driver.execute_script("return [...document.links].map((link) => link.href)")
        self.assertEqual(links, [(self.folder / page).resolve().as_uri() for page in pages])
        self.assertEqual(len(pages), 9)

        tasks = []
        for page in pages:
            self.open(page)
            for part in (1, 2):
                self.predict(part, 0)
            self.driver.execute_script("document.querySelectorAll('[aria-pressed]').forEach((each) => each.click())")
            self.check_both_widths()
            self.assertEqual(len(self.texts(".answer")), 2)
            self.assertTrue(self.find("nav a").get_attribute("href").endswith("/" + index))
            tasks += self.texts(".exercises > li > p")

        self.open(written["key"])
        self.assertIn("exercise set 4", self.text("h1"))
        self.assertEqual(self.texts(".exercises > li > p"), tasks)
        self.assertEqual(len(self.texts(".exercises .solution")), len(tasks))

    def test_markup_stays_text(self):
        text = (ROOT / "tests/lessons/ring.toml").read_text()
        quoted = json.dumps(MARKUP)[1:-1]
        for words in ("A ring", "See what", "More nodes", "Longer", "No link", "a -> b", "They take", "The secret"):
            text = text.replace(words, quoted + words)
        text = text.replace("study.vary.nodes", f'study.cases = {{ "{quoted}" = {{}} }}\nstudy.vary.nodes')
        name = "<img src=x> #1?"
        (self.folder / f"{name}.toml").write_text(text)
        self.fabricast("lesson", f"{name}.toml", "--export", "class")

        self.open("class/index.html")
        self.assertIn(MARKUP + "A ring", self.text(".cards"))
        self.opened.add(self.find(".cards a").get_attribute("href"))
        self.find(".cards a").click()
        self.predict(1, 0)
        self.check_both_widths()
        for selector in ("h1", "#part-1 h2", "label", ".answer", ".verbatim"):
            self.assertIn(MARKUP, self.text(selector))
        self.open("class-key.html")
        self.assertIn(MARKUP + "The secret", self.text(".exercises .solution"))
