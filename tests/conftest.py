import os
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from hypothesis import HealthCheck, settings

import spacy_headfinal
import spacy_headfinal.registry  # the extensions, for tests that make no pipeline

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("HEADFINAL_EXAMPLES", 150)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def nlp():
    return spacy_headfinal.load()


@pytest.fixture(scope="session")
def stock():
    """Our parser on spaCy's own tokenizer."""
    pipeline = spacy.blank("ja")
    pipeline.add_pipe("headfinal_parser")
    return pipeline


@pytest.fixture(params=["nlp", "stock"], scope="session")
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("HEADFINAL_CORPORA")
    if not folder:
        pytest.skip("needs the corpora; set HEADFINAL_CORPORA (see docs/development.md)")
    return Path(folder)


@pytest.fixture
def headfinal(capsysbinary, tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder. Gives its status, output and errors."""
    from spacy_headfinal.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        captured = capsysbinary.readouterr()
        return subprocess.CompletedProcess(
            arguments, status, captured.out.decode(), captured.err.decode()
        )

    return run


@pytest.fixture
def command():
    """The start of a command line that runs in a process of its own."""
    return [sys.executable, "-m", "spacy_headfinal"]
