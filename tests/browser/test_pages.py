"""The --html reports, in Chromium with the network off. Run by `just browser`."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, ClassVar

from playwright.sync_api import Browser, Page, expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
SCREENSHOTS = TARGET / "screenshots"
LIVELOCK = ["check", "random-token", "--graph", "ring:4", "--scheduler", "central", "--fairness", "unfair"]


class Pages(unittest.TestCase):
    browser: ClassVar[Browser]

    @classmethod
    def setUpClass(cls) -> None:
        chromium = shutil.which("chromium")
        if chromium is None:
            raise RuntimeError("these tests need chromium")
        playwright = sync_playwright().start()
        cls.addClassCleanup(playwright.stop)
        cls.browser = playwright.chromium.launch(executable_path=chromium)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def open(self, *arguments: str, width: int = 1200, dark: bool = False) -> tuple[Page, Any]:
        """The command's page and its JSON. The test fails on any error or request that the page makes."""
        file = self.folder / "report.html"
        command = [str(TARGET / "debug/stabcheck"), *arguments, "--html", str(file), "--json"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        page = self.browser.new_page(
            offline=True, viewport={"width": width, "height": 900}, color_scheme="dark" if dark else "light"
        )
        trouble: list[str] = []
        page.on("pageerror", lambda error: trouble.append(error.message))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: None if request.url == file.as_uri() else trouble.append(request.url))
        self.addCleanup(page.close)
        self.addCleanup(self.assertEqual, trouble, [])
        self.addCleanup(page.screenshot, path=SCREENSHOTS / f"{self._testMethodName}.png", full_page=True)
        page.goto(file.as_uri())
        return page, json.loads(done.stdout)

    def drawn_values(self, page: Page) -> list[str]:
        return page.locator(".player .values text").all_text_contents()

    def test_keys_step_through_a_run(self) -> None:
        page, report = self.open("measure", "dijkstra", "--graph", "ring:5")
        run = report["longest_run"]
        expect(page.locator(".node")).to_have_count(5)
        expect(page.locator(".port")).to_have_count(10)
        for number, step in enumerate(run["steps"], 1):
            page.keyboard.press("ArrowRight")
            expect(page.locator(".step")).to_have_text(f"step {number} of 24")
            self.assertEqual(self.drawn_values(page), [f"x = {x}" for x in step["configuration"]["x"].values()])
            movers = page.locator(".node.moved .name").all_text_contents()
            self.assertEqual(movers, [str(move["node"]) for move in step["moves"]])
        expect(page.locator(".chip.good")).to_have_text("legitimate")
        expect(page.get_by_label("next step")).to_be_disabled()
        page.keyboard.press("ArrowLeft")
        expect(page.locator(".chip.bad")).to_have_text("not legitimate")
        page.keyboard.press("Home")
        self.assertEqual(self.drawn_values(page), [f"x = {x}" for x in run["start"]["x"].values()])
        page.keyboard.press("End")
        expect(page.locator(".step")).to_have_text("step 24 of 24")

    def test_no_coin_leads_out_of_a_livelock(self) -> None:
        page, report = self.open(*LIVELOCK, "--property", "convergence")
        size = len(report["properties"][0]["counterexample"]["trap"])
        page.keyboard.press("End")
        for key in "1211222121" + "2" * size + "1" * size:
            before = self.drawn_values(page)
            coin = page.locator(".outcome .coins").nth(int(key) - 1).inner_text()
            page.keyboard.press(key)
            expect(page.locator(".move")).to_contain_text(coin)
            self.assertEqual(self.drawn_values(page) != before, coin.endswith("yes"))
            self.assertGreaterEqual(page.locator(".node .mark").count(), 2)
            expect(page.locator(".chip.bad")).to_have_text("not legitimate")
        expect(page.locator(".seen")).to_contain_text(f"seen {size} of its {size} states")

    def test_a_click_picks_a_coin_and_going_back_picks_again(self) -> None:
        page, _ = self.open(*LIVELOCK)
        page.keyboard.press("End")
        for side in ["no", "yes"]:
            page.locator(".outcome", has_text=f": {side}").first.click()
            expect(page.locator(".move")).to_contain_text(f"coin 1/2: {side}")
            page.keyboard.press("ArrowLeft")
        page.keyboard.press("ArrowRight")
        expect(page.locator(".edge.changed")).to_have_count(1)
        page.get_by_label("token").uncheck()
        expect(page.locator(".node .mark")).to_have_count(0)
        page.get_by_label("token").check()

    def test_a_deadlock_on_a_phone_in_the_dark(self) -> None:
        deadlock = ["check", "crossover-leader-printed", "--graph", "ring:2", "--property", "convergence"]
        page, _ = self.open(*deadlock, width=390, dark=True)
        page.keyboard.press("End")
        expect(page.locator(".chip.unsure")).to_have_text("no node is enabled")
        expect(page.locator(".node.enabled")).to_have_count(0)
        self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), 390)

    def test_a_sweep_has_a_gallery(self) -> None:
        page, _ = self.open("sweep", "random-token", "--up-to", "4", "--keep-going", "--ports", "given", *LIVELOCK[4:])
        expect(page.locator(".gallery svg")).to_have_count(83)
        for figure in page.locator(".gallery figure").all():
            edges = figure.locator("code").inner_text().split(",")
            self.assertEqual(figure.locator(".edge path").count(), len(edges))

    def test_a_measure_has_a_histogram(self) -> None:
        page, report = self.open("measure", "herman", "--graph", "ring:7")
        tips = page.locator(".bar title").all_text_contents()
        self.assertEqual(sum(int(re.findall(r"(\d+) starts", tip)[0]) for tip in tips), report["configurations"])
        expect(page.locator(".player .node .mark")).to_have_count(3)

    def test_sizes_and_parameters_are_plotted(self) -> None:
        page, _ = self.open("measure", "dijkstra", "--up-to", "5")
        tips = page.locator(".point title").all_text_contents()
        self.assertEqual(tips[1:], ["nodes 3: 3 steps", "nodes 4: 13 steps", "nodes 5: 24 steps"])
        page, _ = self.open("measure", "dijkstra", "--graph", "ring:5", "--scheduler", "central", "--set", "K=3..6")
        expect(page.locator(".point")).to_have_count(3)
        expect(page.locator(".plot")).to_contain_text("no bound")

    def test_names_stay_text(self) -> None:
        names = ["</script><img src=x>", "<!--", "&amp;", '"ü']
        graph = self.folder / "graph.json"
        graph.write_text(json.dumps({"nodes": 4, "edges": [[0, 1], [1, 2], [2, 3], [3, 0]], "names": names}))
        page, _ = self.open("check", "random-token", "--graph", str(graph), *LIVELOCK[4:])
        self.assertEqual(page.locator(".node title").all_text_contents(), names)
        expect(page.locator(".command").first).to_contain_text("</script><img")
        expect(page.locator("img")).to_have_count(0)

    def test_graphviz_draws_a_trace(self) -> None:
        file = self.folder / "trace.dot"
        _, report = self.open(*LIVELOCK, "--property", "convergence", "--dot", str(file))
        found = report["properties"][0]["counterexample"]
        drawn = json.loads(subprocess.run(["dot", "-Tjson0", str(file)], capture_output=True, check=True).stdout)
        boxes = [shape for shape in drawn["objects"] if "pos" in shape]
        self.assertEqual(len(boxes), len(found["steps"]) + len(found["trap"]))


if __name__ == "__main__":
    unittest.main()
