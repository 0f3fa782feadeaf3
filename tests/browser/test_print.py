"""pdfLaTeX compiles the figures and the tables. Run by `just latex`; the PDFs go to target/figures."""

import json
import os
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
FOLDER = TARGET / "figures"
ODD_NAMES = ["a_b%c", "\\end{x}$", "ü≥Ж^^M", "#&~[]"]


class Print(unittest.TestCase):
    def setUp(self) -> None:
        FOLDER.mkdir(parents=True, exist_ok=True)

    def write(self, *arguments: str) -> None:
        command = [str(TARGET / "debug/stabcheck"), *arguments]
        (FOLDER / arguments[-1]).unlink(missing_ok=True)
        done = subprocess.run(command, cwd=FOLDER, capture_output=True, text=True, timeout=120, check=False)
        self.assertIn(done.returncode, (0, 1), done.stderr)

    def compile(self, name: str) -> str:
        """The log, which has no line that is too wide and no missing character."""
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", f"{name}.tex"]
        done = subprocess.run(command, cwd=FOLDER, capture_output=True, timeout=120, check=False)
        log = (FOLDER / f"{name}.log").read_text(errors="replace")
        self.assertEqual(done.returncode, 0, log[-2000:])
        self.assertNotRegex(log, "Overfull|Missing character")
        return log

    def test_a_figure_compiles_by_itself(self) -> None:
        self.write("check", "random-token", "--graph", "ring:4", "--fairness", "unfair", "--tikz", "alone.tex")
        self.assertIn("(1 page,", self.compile("alone"))

    def test_figures_and_tables_fit_in_a_paper(self) -> None:
        ring = {"nodes": 4, "edges": [[0, 1], [1, 2], [2, 3], [3, 0]], "names": ODD_NAMES}
        (FOLDER / "odd.json").write_text(json.dumps(ring))
        self.write("measure", "dijkstra", "--graph", "odd.json", "--steps", "0,last", "--tikz", "names.tex")
        self.write("simulate", "bfs-tree", "--graph", "grid:3x3", "--tikz", "pointers.tex")
        self.write("simulate", "k-out-of-l", "--graph", "ring:3", "--max-steps", "1", "--tikz", "channels.tex")
        bound = ["--cost", "moves,rounds", "--bound", "moves <= n**2 + edge_count"]
        self.write("measure", "dijkstra", "--up-to", "4", *bound, "--latex", "times.tex")
        self.write("sweep", "dijkstra", "--up-to", "3", "--from", "root.x == 0", "--latex", "notes.tex")
        parts = "".join(f"\\input{{{part}}}\\par\n" for part in ["names", "pointers", "channels", "times", "notes"])
        preamble = "\\documentclass{article}\\usepackage{tikz}\\setlength\\parindent{0pt}"
        (FOLDER / "paper.tex").write_text(f"{preamble}\\begin{{document}}\n{parts}\\typeout{{END}}\\end{{document}}\n")
        self.assertIn("END", self.compile("paper"))


if __name__ == "__main__":
    unittest.main()
