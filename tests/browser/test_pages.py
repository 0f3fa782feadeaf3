"""The --html reports, in Chromium and Firefox. Run by `just browser`."""

import functools
import itertools
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, ClassVar
from xml.etree import ElementTree

from playwright.sync_api import Browser, Page, Playwright, expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
STABCHECK = str(TARGET / "debug/stabcheck")
MODELS = Path(__file__).resolve().parent / "models"
SCREENSHOTS = TARGET / "screenshots"
LIVELOCK = ["check", "random-token", "--graph", "ring:4", "--scheduler", "central", "--fairness", "unfair"]
VISITS = itertools.count()
FOLDER = tempfile.TemporaryDirectory()
unittest.addModuleCleanup(FOLDER.cleanup)

# The nodes, boxes and ports that overlap another, and the values that stick out of every box.
OVERLAPS = """() => {
    const all = (selector) => [...document.querySelectorAll(`.viewport ${selector}`)];
    const box = (element) => element.getBoundingClientRect();
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const holds = (a, b) => meet(a, b) && a.left <= b.left && b.right <= a.right;
    const solid = all(":is(.node, .values, .port)");
    const covered = solid.filter((a) => solid.some((b) => a !== b && meet(box(a), box(b))));
    const loose = all(":is(.value, .name)").filter((text) => !solid.some((a) => holds(box(a), box(text))));
    return [...covered, ...loose].map((element) => element.outerHTML);
}"""


@functools.cache
def report_of(*arguments: str) -> tuple[Path, Any]:
    """The command's page and its JSON, made once for both browsers."""
    file = Path(tempfile.mkdtemp(dir=FOLDER.name)) / "report.html"
    command = [STABCHECK, *arguments, "--html", str(file), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    if done.returncode not in (0, 1, 3):
        raise RuntimeError(done.stderr)
    return file, json.loads(done.stdout)


def printed(*arguments: str) -> str:
    return subprocess.run([STABCHECK, *arguments], capture_output=True, text=True, timeout=120, check=False).stdout


def installed(*programs: str) -> str:
    for path in filter(None, map(shutil.which, programs)):
        return path
    raise RuntimeError(f"these tests need {programs[0]}")


def in_ring(names: list[str]) -> str:
    """The file of a ring with these names."""
    file = Path(tempfile.mkdtemp(dir=FOLDER.name)) / "graph.json"
    edges = [[node, (node + 1) % len(names)] for node in range(len(names))]
    file.write_text(json.dumps({"nodes": len(names), "edges": edges, "names": names}))
    return str(file)


class Chromium(unittest.TestCase):
    page: ClassVar[Page]
    trouble: ClassVar[list[str]]

    @staticmethod
    def launch(playwright: Playwright) -> Browser:
        return playwright.chromium.launch(executable_path=installed("chromium"))

    @classmethod
    def setUpClass(cls) -> None:
        playwright = sync_playwright().start()
        cls.addClassCleanup(playwright.stop)
        browser = cls.launch(playwright)
        cls.addClassCleanup(browser.close)
        # A new tab takes longer than most of the tests, so they share one.
        cls.page = browser.new_page()
        cls.trouble = []
        cls.page.on("pageerror", lambda error: cls.trouble.append(error.message))
        cls.page.on("console", lambda message: cls.trouble.append(message.text))
        cls.page.on("request", lambda sent: None if "/report.html" in sent.url else cls.trouble.append(sent.url))

    def setUp(self) -> None:
        self.trouble.clear()

    def tearDown(self) -> None:
        """A test fails on any error or request that its pages make."""
        if "SCREENSHOTS" in os.environ:
            self.page.screenshot(path=SCREENSHOTS / f"{type(self).__name__}-{self._testMethodName}.png")
        self.assertEqual(self.trouble, [])

    def open(self, *arguments: str, width: int = 1200, dark: bool = False, address: str = "") -> tuple[Page, Any]:
        """The command's page and its JSON."""
        file, report = report_of(*arguments)
        page = self.page
        page.set_viewport_size({"width": width, "height": 900})
        # With a query of its own, it is loaded anew even if it is the page that is open.
        page.goto(f"{file.as_uri()}?{next(VISITS)}{address}")
        # Not every driver can pretend that the system is dark.
        page.evaluate("(scheme) => document.documentElement.style.colorScheme = scheme", "dark" if dark else "light")
        page.evaluate("document.querySelector('.player')?.scrollIntoView()")
        return page, report

    def drawn_values(self, page: Page) -> list[str]:
        return page.locator(".viewport .value").all_text_contents()

    def saved(self, page: Page, button: str) -> str:
        """What a button saves."""
        page.evaluate("() => { URL.createObjectURL = (blob) => { window.saved = blob; return '#saved'; } }")
        page.evaluate("() => { HTMLAnchorElement.prototype.click = () => {}; }")
        page.get_by_label(button).click()
        return str(page.evaluate("window.saved.text()"))

    def test_keys_step_through_a_run(self) -> None:
        page, report = self.open("measure", "dijkstra", "--graph", "ring:5")
        run = report["longest_run"]
        expect(page.locator(".viewport .node")).to_have_count(5)
        expect(page.locator(".step")).to_have_text("start of 24 steps")
        for number, step in enumerate(run["steps"][:4], 1):
            page.keyboard.press("ArrowRight")
            expect(page.locator(".step")).to_have_text(f"step {number} of 24")
            self.assertEqual(self.drawn_values(page), [f"x = {x}" for x in step["configuration"]["x"].values()])
            self.assertEqual(page.locator(".viewport .moved").count(), len(step["moves"]))
        page.get_by_label("go to a step").fill("24")
        expect(page.locator(".account .chip.good")).to_have_text("legitimate")
        expect(page.get_by_label("next step")).to_be_disabled()
        page.keyboard.press("ArrowLeft")
        expect(page.locator(".chip.bad")).to_have_text("not legitimate")
        expect(page.locator(".legitimacy")).to_contain_text("count(p.enabled for p in nodes) = 2")
        page.keyboard.press("Home")
        self.assertEqual(self.drawn_values(page), [f"x = {x}" for x in run["start"]["x"].values()])
        page.keyboard.press("End")
        expect(page.locator(".step")).to_have_text("step 24 of 24")

    def test_no_coin_leads_out_of_a_livelock(self) -> None:
        page, report = self.open(*LIVELOCK)
        size = len(report["properties"][1]["counterexample"]["trap"])
        page.keyboard.press("End")
        for key in "212":
            before = self.drawn_values(page)
            coin = page.locator(".outcome .coins").nth(int(key) - 1).inner_text()
            page.keyboard.press(key)
            expect(page.locator(".move")).to_contain_text(coin)
            self.assertEqual(self.drawn_values(page) != before, coin.endswith("yes"))
            self.assertGreaterEqual(page.locator(".viewport .mark").count(), 2)
            expect(page.locator(".chip.bad")).to_have_text("not legitimate")
        page.keyboard.type("1" * size)
        expect(page.locator(".chip.bad")).to_have_text("not legitimate")
        expect(page.locator(".seen")).to_contain_text(f"seen {size} of its {size} states")
        expect(page.locator(".loop")).to_contain_text("The loop closes")

    def test_a_click_picks_a_coin_and_going_back_picks_again(self) -> None:
        page, _ = self.open(*LIVELOCK)
        page.keyboard.press("End")
        for side in ["no", "yes"]:
            page.locator(".outcome", has_text=f": {side}").first.click()
            expect(page.locator(".move")).to_contain_text(f"coin 1/2: {side}")
            page.keyboard.press("ArrowLeft")
        page.keyboard.press("ArrowRight")
        expect(page.locator(".viewport .changed")).to_have_count(1)
        page.get_by_role("checkbox", name="token").uncheck()
        expect(page.locator(".viewport .mark")).to_have_count(0)
        page.get_by_role("checkbox", name="token").check()

    def test_a_deadlock_on_a_phone_in_the_dark(self) -> None:
        deadlock = ["check", "crossover-leader-printed", "--graph", "ring:3", "--property", "convergence"]
        page, _ = self.open(*deadlock, width=390, dark=True)
        page.keyboard.press("End")
        expect(page.locator(".chip.unsure")).to_have_text("no node is enabled")
        expect(page.locator(".viewport .enabled")).to_have_count(0)
        self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), 390)

    def test_a_sweep_has_a_gallery(self) -> None:
        page, _ = self.open("sweep", "random-token", "--up-to", "4", "--keep-going", "--ports", "given", *LIVELOCK[4:])
        expect(page.locator(".gallery svg")).to_have_count(83)
        for figure in page.locator(".gallery figure").all()[::40]:
            program, *arguments = shlex.split(figure.locator("code").inner_text())
            self.assertEqual(program, "stabcheck")
            self.assertEqual(figure.locator(".edge").count(), len(arguments[3].split(",")))
            self.assertIn("Counterexample to convergence", printed(*arguments))

    def test_a_measure_has_a_histogram(self) -> None:
        page, report = self.open("measure", "herman", "--graph", "ring:7")
        tips = page.locator(".bar title").all_text_contents()
        self.assertEqual(sum(int(re.findall(r"(\d+) starts", tip)[0]) for tip in tips), report["configurations"])
        expect(page.locator(".viewport .mark")).to_have_count(3)

    def test_sizes_and_parameters_are_plotted(self) -> None:
        page, _ = self.open("measure", "dijkstra", "--up-to", "5")
        tips = page.locator(".point title").all_text_contents()
        self.assertEqual(tips[1:], ["nodes 3: 3 steps", "nodes 4: 13 steps", "nodes 5: 24 steps"])
        page, _ = self.open("measure", "dijkstra", "--graph", "ring:5", "--scheduler", "central", "--set", "K=3..6")
        expect(page.locator(".point")).to_have_count(3)
        expect(page.locator(".plot").first).to_contain_text("no bound")

    def test_names_stay_text(self) -> None:
        names = ["</script><img src=x>", "<!--", "&amp;", '"ü']
        page, _ = self.open("check", "random-token", "--graph", in_ring(names), *LIVELOCK[4:])
        self.assertEqual(page.locator(".viewport .name").all_text_contents(), names)
        expect(page.locator(".command").first).to_contain_text("</script><img")
        expect(page.locator("img")).to_have_count(0)

    def test_an_undecided_size_is_not_called_unbounded(self) -> None:
        page, _ = self.open("measure", "dijkstra", "--nodes", "9..9", "--max-memory", "20M")
        expect(page.locator(".plot")).to_contain_text("undecided")
        expect(page.locator(".plot")).not_to_contain_text("no bound")

    def test_every_node_says_why_it_is_disabled_beside_the_source(self) -> None:
        page, _ = self.open("check", "crossover-leader-printed", "--graph", "ring:3", "--property", "convergence")
        page.keyboard.press("End")
        for node in range(3):
            page.locator(".viewport .name").nth(node).click()
            expect(page.locator(".inspector select")).to_have_value(str(node))
            expect(page.locator(".rule .chip")).to_have_text(["disabled"] * 4)
            expect(page.locator(".rule .reason")).to_have_text([re.compile("is false, since .* = ")] * 4)
            quoted = page.locator(".rule .reason code:first-child").all_text_contents()
            self.assertEqual(page.locator(".source mark").all_text_contents(), quoted)
        page.locator(".rule .reason").first.hover()
        expect(page.locator(".source mark")).to_have_text(page.locator(".rule").first.locator("code").last.inner_text())

    def test_the_guards_follow_the_steps_back_and_forth(self) -> None:
        page, report = self.open("measure", "dijkstra", "--graph", "ring:5")
        page.locator(".inspector select").select_option("2")
        for step in [20, 3, 11]:
            page.get_by_label("go to a step").fill(str(step))
            x = report["longest_run"]["steps"][step - 1]["configuration"]["x"]
            expect(page.locator(".rule").last).to_contain_text(f"x = {x['2']}, pred.x = {x['1']}")

    def test_pointers_are_arrows_also_at_leaves(self) -> None:
        for graph, nodes in [("grid:4x4", 16), ("star:5", 5)]:
            page, _ = self.open("simulate", "bfs-tree", "--graph", graph)
            page.keyboard.press("End")
            expect(page.locator(".viewport .pointer")).to_have_count(nodes - 1)
            self.assertEqual(page.evaluate(OVERLAPS), [])

    def test_nothing_overlaps_and_the_table_has_every_value(self) -> None:
        page, _ = self.open("simulate", "k-out-of-l", "--graph", "ring:3", "--set", "l=4", "--max-steps", "30")
        for key in ["Home", "End"]:
            page.keyboard.press(key)
            self.assertEqual(page.evaluate(OVERLAPS), [])
            drawn = [text.split(" = ")[1] for text in self.drawn_values(page)]
            self.assertCountEqual(filter(None, page.locator(".tables .held").all_text_contents()), drawn)

    def test_a_network_that_is_too_large_to_draw_has_its_table(self) -> None:
        page, _ = self.open("simulate", "dijkstra", "--graph", "ring:300", "--max-steps", "2")
        expect(page.locator(".viewport")).to_have_count(0)
        page.get_by_text("Show more rows").click()
        expect(page.locator(".tables .held")).to_have_count(300)

    def test_a_large_ring_is_readable_and_zooms_and_pans(self) -> None:
        names = [f"sensor_node_{node}" for node in range(30)]
        page, _ = self.open("simulate", "dijkstra", "--graph", in_ring(names), "--max-steps", "5", width=390)
        self.assertEqual(page.locator(".viewport .name").all_text_contents(), names)
        self.assertEqual(page.evaluate(OVERLAPS), [])

        def view() -> Any:
            return page.evaluate(
                "(({a, e}) => ({scale: a, x: e}))(document.querySelector('.viewport .node').getScreenCTM())"
            )

        self.assertGreaterEqual(12 * view()["scale"], 8.9)
        page.get_by_label("show the whole network").click()
        whole = view()
        page.get_by_label("zoom in").click()
        page.keyboard.press("+")
        near = view()
        self.assertAlmostEqual(near["scale"] / whole["scale"], 1.96, places=1)
        top = page.locator(".viewport").evaluate("(viewport) => viewport.getBoundingClientRect().top")
        page.mouse.move(200, top + 50)
        page.mouse.down()
        page.mouse.move(150, top + 50)
        page.mouse.up()
        self.assertAlmostEqual(view()["x"], near["x"] - 50, delta=2)

    def test_an_address_comes_back_to_its_step(self) -> None:
        page, _ = self.open(*LIVELOCK)
        for key in ["End", "1", "2", "1"]:
            page.keyboard.press(key)
        page.wait_for_function("() => location.hash.includes('way=1.2.1')")
        step = page.locator(".step").inner_text()
        values = self.drawn_values(page)
        self.open(*LIVELOCK, address=page.evaluate("location.hash"))
        expect(page.locator(".step")).to_have_text(step)
        self.assertEqual(self.drawn_values(page), values)

    def test_situations_have_the_terminals_letters_and_enter_keeps_the_focus(self) -> None:
        page, _ = self.open(*LIVELOCK)
        told = re.findall(r"^ +([A-Z])  (token at .*)$", printed(*LIVELOCK), re.MULTILINE)
        self.assertEqual(page.locator(".situation > p:first-child").all_text_contents(), list(map(" ".join, told)))
        page.keyboard.press("End")
        page.locator(".outcome").first.focus()
        for letter, description in told[1:]:
            page.keyboard.press("Enter")
            expect(page.locator(".options h3")).to_contain_text(f"situation {letter}")
            self.assertIn(page.locator(".account .chip").first.inner_text() + " (", description)
            expect(page.locator(".outcome").first).to_be_focused()

    def test_a_livelock_without_coins_is_a_loop_that_closes(self) -> None:
        page, _ = self.open("check", str(MODELS / "eager-receiver.stab"), "--graph", "chain:2", "--set", "c=2")
        start = self.drawn_values(page)
        page.keyboard.press("End")
        expect(page.locator(".loop")).to_have_text("The loop closes: this is the state of the start again.")
        expect(page.locator(".outcome")).to_have_count(0)
        self.assertEqual(self.drawn_values(page), start)
        page.keyboard.press("ArrowRight")
        expect(page.locator(".step")).to_contain_text("step 1 of")

    def test_a_mark_shows_however_late_it_comes(self) -> None:
        page, _ = self.open("check", str(MODELS / "late-mark.stab"), "--graph", "ring:2", address="#step=80")
        expect(page.locator(".account .chips")).to_contain_text("alarm at 0, 1")
        expect(page.locator(".viewport .mark0")).to_have_count(2)

    def test_each_row_of_a_range_opens_and_keys_go_to_the_trace_in_sight(self) -> None:
        page, _ = self.open("check", "dijkstra", "--graph", "ring:5", "--scheduler", "central", "--set", "K=2..4")
        expect(page.locator(".folded > summary")).to_have_text([re.compile(f"K = {k}: violated") for k in (2, 3)])
        for summary in page.locator(".folded > summary").all():
            summary.click()
        steps = page.locator(".step")
        expect(steps).to_have_count(2)
        page.get_by_label("next step").first.click()
        page.locator(".player").last.evaluate("(player) => player.scrollIntoView()")
        page.keyboard.press("ArrowRight")
        page.keyboard.press("ArrowRight")
        expect(steps).to_have_text([re.compile("step 1 of"), re.compile("step 2 of")])

    def test_the_address_names_the_trace_that_was_opened_last(self) -> None:
        page, _ = self.open("check", "dijkstra", "--graph", "ring:5", "--scheduler", "central", "--set", "K=2..4")
        summaries = page.locator(".folded > summary")
        summaries.first.click()
        page.get_by_label("next step").first.click()
        page.wait_for_function("() => location.hash === '#trace=1&step=1'")
        summaries.last.click()
        page.wait_for_function("() => location.hash === '#trace=2&step=0'")
        summaries.last.click()
        page.wait_for_function("() => !location.hash.includes('trace=2')")

    def test_a_button_gives_the_link_and_a_chosen_node_is_released(self) -> None:
        page, report = self.open("measure", "dijkstra", "--graph", "ring:5", "--scheduler", "central")
        mover = report["longest_run"]["steps"][0]["moves"][0]["node"]
        other = (mover + 2) % 5
        page.locator(".viewport .name").nth(other).click()
        page.keyboard.press("ArrowRight")
        expect(page.locator(".inspector select")).to_have_value(str(other))
        page.get_by_label("copy a link to this step").click()
        expect(page.get_by_label("the link")).to_have_value(re.compile(rf"report.html.*#trace=1&step=1&node={other}$"))
        page.get_by_label("release the chosen node").click()
        expect(page.locator(".inspector select")).to_have_value(str(mover))
        expect(page.get_by_label("release the chosen node")).to_be_hidden()

    def test_the_view_follows_what_changed_even_with_a_node_chosen(self) -> None:
        run = ["simulate", "dijkstra", "--graph", "ring:60", "--scheduler", "central", "--max-steps", "6"]
        page, report = self.open(*run, width=390, address="#step=0&node=0")
        for step in report["run"]["steps"]:
            page.keyboard.press("ArrowRight")
            expect(page.locator(".viewport .name").nth(step["moves"][0]["node"])).to_be_in_viewport()

    def test_a_suites_row_opens_its_trace(self) -> None:
        page, _ = self.open("suite", str(MODELS / "claims.toml"))
        expect(page.locator("td a")).to_have_text(["two values are too few"])
        expect(page.locator(".step")).to_have_count(0)
        page.locator("td a").click()
        expect(page.locator(".step")).to_be_visible()

    def test_the_plot_draws_a_bound_above_the_times_that_meet_it(self) -> None:
        page, _ = self.open("measure", "dijkstra", "--up-to", "4", "--bound", "steps <= n**2")
        self.assertEqual(page.locator(".limit title").all_text_contents(), [f"steps <= n**2: {n}" for n in (4, 9, 16)])
        tops = "(shapes) => shapes.map((shape) => shape.getBBox().y)"
        for limit, time in zip(
            *(page.locator(shape).evaluate_all(tops) for shape in (".limit", ".point")), strict=True
        ):
            self.assertLess(limit, time)

    def test_a_saved_figure_has_the_marks_that_are_ticked(self) -> None:
        model = str(MODELS / "late-mark.stab")
        page, _ = self.open("check", model, "--graph", "ring:2", "--marks", "alarm,low,running,early")
        page.get_by_role("checkbox", name="low").uncheck()
        figure = ElementTree.fromstring(self.saved(page, "save this step as SVG"))
        keys = [shape.text for shape in figure.iter() if shape.get("class") == "key"]
        self.assertEqual(keys[:3], ["alarm", "running", "early"])
        network = figure.find("{*}g")
        assert network is not None
        on_screen = page.locator(".viewport .mark").evaluate_all("(all) => all.map((it) => it.getAttribute('class'))")
        self.assertEqual(on_screen, ["mark mark2", "mark mark3"] * 2)
        self.assertEqual([shape.get("class") for shape in network if "mark" in shape.get("class", "")], on_screen)

    def test_the_step_on_show_is_saved_as_the_command_draws_it(self) -> None:
        run = ["simulate", "bfs-tree", "--graph", "cycle:4"]
        page, _ = self.open(*run, address="#step=1")

        def looks(svg: str) -> list[tuple[str | None, str | None]]:
            network = ElementTree.fromstring(svg).find("{*}g")
            assert network is not None
            return [(shape.get("class"), shape.text) for shape in network]

        self.assertEqual(
            looks(self.saved(page, "save this step as SVG")), looks(printed(*run, "--svg", "--steps", "1..1"))
        )
        folder = Path(tempfile.mkdtemp(dir=FOLDER.name))
        (folder / "step.tex").write_text(self.saved(page, "save this step as TikZ"))
        done = subprocess.run(["pdflatex", "-halt-on-error", "step.tex"], cwd=folder, capture_output=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout)


class Firefox(Chromium):
    @staticmethod
    def launch(playwright: Playwright) -> Browser:
        # This channel drives a Firefox that was not built for Playwright.
        return playwright.firefox.launch(channel="moz-firefox", executable_path=installed("firefox-esr", "firefox"))


class Graphviz(unittest.TestCase):
    def test_it_draws_a_trace(self) -> None:
        _, report = report_of(*LIVELOCK, "--property", "convergence")
        found = report["properties"][0]["counterexample"]
        trace = printed(*LIVELOCK, "--property", "convergence", "--dot")
        drawn = subprocess.run(["dot", "-Tjson0"], input=trace, capture_output=True, text=True, check=True).stdout
        boxes = [shape for shape in json.loads(drawn)["objects"] if "pos" in shape]
        self.assertEqual(len(boxes), len(found["steps"]) + len(found["trap"]))

    def test_it_draws_a_state_graph(self) -> None:
        states = printed("export", "dijkstra", "--graph", "ring:3", "--format", "states")
        drawn = subprocess.run(["dot", "-Tjson0"], input=states, capture_output=True, text=True, check=True).stdout
        self.assertEqual(len(json.loads(drawn)["objects"]), 27)


if __name__ == "__main__":
    unittest.main()
