"""`headfinal parse --ray`. Each run starts a real Ray of its own, on loopback."""

import datetime
import gzip
import json
import os
import signal
import subprocess
import sys
import time

import pytest

ray = pytest.importorskip("ray", reason="needs the ray extra")
pa = pytest.importorskip("pyarrow", reason="needs the ray extra")
pq = pytest.importorskip("pyarrow.parquet", reason="needs the ray extra")

from helpers import BOY  # noqa: E402

from spacy_headfinal.cli.cluster import LOCAL_ENVIRONMENT  # noqa: E402
from spacy_headfinal.formats import parquet  # noqa: E402


def run(command, folder, *arguments):
    line = [*command, "parse", *arguments]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, timeout=300)


def json_shards(folder):
    paths = sorted(folder.glob("*.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def test_json_lines_to_parquet_loses_only_the_bad_records(command, headfinal, tmp_path):
    good = [
        {"id": 1, "text": BOY, "tags": ["a"]},
        {"id": "two", "text": "猫が鳴く。犬が走る。", "shop": {"name": "甲"}},
        {"id": 3, "text": None},
    ]
    first, *rest = (json.dumps(record).encode() for record in good)
    long = json.dumps({"id": 4, "text": "あ" * 1_000_001}).encode()
    lines = [b"\xef\xbb\xbf" + first, b'{"id": ', b'{"text": "\xff"}', b'{"id": 9}', long]
    lines += [b'{"text": "", "x": %b}' % (b"[" * 600 + b"]" * 600), *rest]
    (tmp_path / "in.jsonl.gz").write_bytes(gzip.compress(b"\r\n".join(lines)))
    result = run(command, tmp_path, "--ray", "in.jsonl.gz", "--output", "out")

    assert result.returncode == 1 and "skipped (5)" in result.stderr
    skipped = (tmp_path / "out/_skipped.txt").read_text("utf-8").splitlines()
    assert [line.split(".gz:")[1][0] for line in skipped] == ["2", "3", "4", "5", "6"]
    assert all(line in result.stderr for line in skipped)
    rows = pq.read_table(tmp_path / "out").to_pylist()
    assert [(row["id"], row["tags"], row["shop"], row["other_fields"]) for row in rows] == [
        (1, ["a"], None, None),
        (None, None, {"name": "甲"}, '{"id": "two"}'),
        (3, None, None, None),
    ]
    (tmp_path / "good.jsonl").write_bytes(b"\n".join([first, *rest]))
    alone = headfinal("parse", "good.jsonl", "--format", "jsonl").stdout.splitlines()
    for row, line in zip(rows, alone, strict=True):
        assert without_probabilities(row) == without_probabilities(json.loads(line))


def without_probabilities(record):
    """Their last digit depends on the batch."""
    for sentence in record["sentences"]:
        for bunsetsu in sentence["bunsetsu"]:
            bunsetsu["probability"] = bunsetsu["probability"] is None
    return record["sentences"]


def test_a_folder_of_parquet_keeps_its_columns(command, tmp_path):
    day = datetime.date(2024, 2, 29)
    table = pa.table({"body": [BOY, None], "day": [day, None], "n": pa.array([1, 2], pa.int8())})
    (tmp_path / "in").mkdir()
    pq.write_table(table, tmp_path / "in/a.parquet")
    (tmp_path / "in/b.parquet").write_bytes(b"cut short")
    pq.write_table(table, tmp_path / "in/c.parquet")
    (tmp_path / "in/_SUCCESS").touch()
    result = run(command, tmp_path, "in", "--field", "body", "--output", "out", "--ray")

    assert result.returncode == 1 and "b.parquet: cannot be read as Parquet" in result.stderr
    parsed = pq.read_table(tmp_path / "out")
    assert parsed.drop_columns("sentences") == pa.concat_tables([table, table])
    assert [len(sentences) for sentences in parsed["sentences"].to_pylist()] == [1, 0, 1, 0]


def test_a_killed_worker_loses_no_rows(command, tmp_path):
    import psutil  # Ray brings it

    lines = [f"{number}番の{BOY}" for number in range(50_000)]
    (tmp_path / "in.txt").write_text("\n".join(lines), "utf-8")
    arguments = ["parse", "in.txt", "--ray", "--jobs", "1", "--format", "jsonl", "--output", "out"]
    with subprocess.Popen([*command, *arguments], cwd=tmp_path) as process:
        while process.poll() is None and not list(tmp_path.glob("out/*.jsonl")):
            time.sleep(0.05)
        family = psutil.Process(process.pid).children(recursive=True)
        workers = [child for child in family if "MapWorker" in " ".join(child.cmdline())]
        assert workers and not (tmp_path / "out/part-000000-000003.jsonl").exists()
        for worker in workers:
            os.kill(worker.pid, signal.SIGKILL)
        assert process.wait(300) == 0
    found = []
    for path in sorted(tmp_path.glob("out/*.jsonl")):
        with path.open("rb") as file:
            found += [json.loads(line.partition(b', "sentences"')[0] + b"}") for line in file]
    assert [(row["line"], row["text"]) for row in found] == list(enumerate(lines, 1))
    assert [path.name for path in (tmp_path / "out").glob("[._]*")] == ["_SUCCESS"]


@pytest.fixture
def address(monkeypatch):
    """Of a Ray that is already running, and stops when its standard input closes."""
    for name, value in (LOCAL_ENVIRONMENT | {"RAY_AUTH_MODE": "token"}).items():
        monkeypatch.setenv(name, value)
    start = "import ray, sys; found = ray.init('local', include_dashboard=False).address_info"
    wait = "print(found['gcs_address'], flush=True); sys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", f"{start}; {wait}"], **pipes) as head:
        yield next(line.strip() for line in head.stdout if line.startswith("127.0.0.1:"))


def test_parquet_to_json_lines_on_a_running_ray(command, tmp_path, address):
    columns = {"text": [BOY.encode(), b"\xff"], "day": [datetime.date(2024, 2, 29)] * 2}
    pq.write_table(pa.table(columns | {"x": [float("nan"), 1.0]}), tmp_path / "in.parquet")
    result = run(command, tmp_path, "in.parquet", "--ray", address, "-f", "jsonl", "-o", "out")
    assert "in.parquet:2: the text is not UTF-8" in result.stderr
    (row,) = json_shards(tmp_path / "out")
    assert (row["text"], row["day"], row["x"], len(row["sentences"])) == (
        BOY,
        "2024-02-29",
        None,
        1,
    )


@pytest.mark.parametrize(
    "value", [1.5, True, "7", 2**70, [1], {"a": 1, "b": 2}, {"a": "x"}, {}, "\ud800"]
)
@pytest.mark.parametrize("usual", [1, "x", {"a": 1}, ["x"], {}])
def test_no_value_is_changed_to_fit_a_column(usual, value):
    schema = parquet.infer_schema([{"x": usual}])
    (row,) = parquet.table_of([{"x": value}], schema).to_pylist()
    kept = json.loads(row["other_fields"])["x"] if row["other_fields"] else row["x"]
    assert repr(kept) == repr(value) or (value, kept) == ({}, {"a": None})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--output", "out"], "not standard input"),
        (["a.txt"], "needs a folder"),
        (["a.txt", "--output", "."], "is not empty"),
        (["a.txt", "--output", "out", "--format", "csv"], "writes parquet or jsonl"),
        (["a.txt", "a.jsonl", "--output", "out"], "of one kind"),
        (["b.txt", "--output", "out"], "b.txt: No such file"),
        (["a.parquet", "--output", "out"], "no column 'text' (it has: body)"),
    ],
)
def test_what_cannot_work_is_refused_before_ray_starts(headfinal, tmp_path, arguments, cause):
    (tmp_path / "a.txt").touch()
    (tmp_path / "a.jsonl").touch()
    pq.write_table(pa.table({"body": [BOY]}), tmp_path / "a.parquet")
    result = headfinal("parse", *arguments, "--ray")
    assert result.returncode == 1 and cause in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "kind", [pa.large_string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string())]
)
def test_any_column_of_text_is_cut_into_shards(tmp_path, kind):
    texts = [f"{number % 9}番" for number in range(2500)]
    pq.write_table(pa.table({"text": pa.array(texts, kind), "n": range(2500)}), tmp_path / "a")
    shards = list(parquet.read_parquet(str(tmp_path / "a"), "text", 9000))
    assert len(shards) == 4 and [text for _, own in shards for text in own] == texts
    assert [n for table, _ in shards for n in table["n"].to_pylist()] == list(range(2500))
    assert parquet.without_rows(shards[0][0], [0, 2])["n"][:2].to_pylist() == [1, 3]
