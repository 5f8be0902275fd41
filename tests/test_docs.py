"""Runs the examples in the manual."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, SAMPLES

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# A block that a comment names is a file for the examples after it.
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?```(\w*)\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    text = page.read_text("utf-8")
    if "import ginza" in text:
        pytest.importorskip("ginza", reason="needs the ginza extra")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for sample in SAMPLES.iterdir():
        Path(sample.name).write_bytes(sample.read_bytes())
    names = {}
    checker = doctest.OutputChecker()
    for file, language, code in BLOCK.findall(text):
        if file:
            Path(file).write_text(code, "utf-8")
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), 0)
            assert (
                not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
                .run(example, clear_globs=False)
                .failed
            )
            names = example.globs
        elif language == "console":
            for command, expected in re.findall(
                r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE
            ):
                output = subprocess.run(
                    command, shell=True, check=True, capture_output=True
                ).stdout.decode("utf-8-sig")
                found = output.replace("\r", "").rstrip("\n")
                assert checker.check_output(expected.rstrip("\n"), found, doctest.ELLIPSIS), found
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link
