"""The examples of the README and of the manual's pages run, top to bottom, in both languages.

A block that must not run, such as an installation, opens with ```r eval=FALSE. The build of the
manual runs the {code-cell} blocks.
"""

import os
import re
import subprocess
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("vignettes/*.md"))]
# Each page gets its own variables, and prints its values, as at the prompt.
R_RUNNER = """
options(warn = 2)
for (page in commandArgs(TRUE)) {
  message(page)
  pdf(NULL)
  source(page, local = new.env(), print.eval = TRUE, encoding = "UTF-8")
  graphics.off()
}
"""
needs_r = pytest.mark.skipif("R_HOME" not in os.environ, reason="scripts/r.sh test runs these")


def examples(language):
    block = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    found = {page.name: block.findall(page.read_text(encoding="utf-8")) for page in PAGES}
    return {name: "\n".join(blocks) for name, blocks in found.items() if blocks}


@pytest.mark.parametrize(
    ("page", "code"),
    [
        pytest.param(page, code, id=page, marks=[needs_r] * ("rmquantile.r" in code))
        for page, code in examples("python").items()
    ],
)
def test_the_python_examples_run(page, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile(code, page, "exec"), {"__name__": "example"})
    plt.close("all")


def test_the_readme_quotes_what_its_study_prints(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code := examples("python")["README.md"], {})
    plt.close("all")
    printed = {round(float(x)) for x in re.findall(r"\d+\.?\d*", capsys.readouterr().out)}
    quoted = set(map(int, re.findall(r"(\d+)°", code)))
    assert len(quoted) > 4
    assert quoted <= printed


def test_each_page_of_the_manual_has_examples_in_both_languages():
    manual = (ROOT / "docs/index.md").read_text(encoding="utf-8").split(":maxdepth: 1")[1]
    names = {Path(name).name + ".md" for name in manual.split("```")[0].split()}
    assert len(names) > 10
    assert names - examples("r").keys() == {"limits.md", "reference.md"}
    assert names - examples("(?:python|{code-cell})").keys() == {"r.md", "reference.md"}


@needs_r
def test_the_r_examples_run(tmp_path):
    pages = examples("r")
    for name, code in pages.items():
        (tmp_path / name).write_text(code, encoding="utf-8")
    (tmp_path / "run.R").write_text(R_RUNNER)
    subprocess.run(["Rscript", "run.R", *pages], cwd=tmp_path, check=True)
