"""`headfinal parse --ray`: Ray Data hands shards of the input to workers, which write them out."""

import argparse
import logging
import os
import pickle
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..files import STANDARD_INPUT, InputError, encode, write_bytes
from .common import note
from .shards import Shard, ShardWriter, carried_schema, read_shards

REPORT_FILE, DONE_FILE = "_skipped.txt", "_SUCCESS"
_MOST_SHOWN = 20
_FAILED_STARTS = 3  # of workers in a row, before the job is given up
# For a Ray of our own. It listens on loopback only and sends no statistics. Even so it would ask
# the clouds' metadata servers where it is running, unless its proxy is no address at all.
LOCAL_ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "http_proxy": "http://",
    "no_proxy": "localhost,127.0.0.1",
    "RAY_worker_niceness": "0",  # or any other busy program would starve the workers
}


def run_on_ray(arguments: argparse.Namespace) -> None:
    _settle(arguments)
    schema = carried_schema(arguments)
    ShardWriter(arguments, schema)  # so that a bad model or rule file is reported here, and once
    if arguments.ray == "local":
        os.environ.update(LOCAL_ENVIRONMENT)
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    import ray

    ray.init(arguments.ray, include_dashboard=False, log_to_driver=False, logging_level="error")
    try:
        Path(arguments.output).mkdir(parents=True, exist_ok=True)
        _report(_parse_shards(arguments, schema), Path(arguments.output))
    except ray.exceptions.RayError as error:
        raise OSError(f"Ray gave up, and {arguments.output} is not whole: {error}") from None
    finally:
        ray.shutdown()


def _settle(arguments: argparse.Namespace) -> None:
    """Refuse what cannot work, and make paths absolute, since workers start elsewhere."""
    # In `--ray corpus.txt`, what stands as the address is input.
    if arguments.ray not in ("local", "auto") and os.path.exists(arguments.ray):
        others = [path for path in arguments.files if path != STANDARD_INPUT]
        arguments.ray, arguments.files = "local", [arguments.ray, *others]
    arguments.format = arguments.format or "parquet"
    for is_wrong, cause in (
        (not find_spec("ray"), 'needs the "ray" extra, which installs on Python 3.14'),
        (
            STANDARD_INPUT in arguments.files,
            "needs the name of a file that exists, not standard input",
        ),
        (arguments.output in (None, "-"), "needs a folder as --output"),
        (arguments.format not in ("parquet", "jsonl"), "writes parquet or jsonl"),
        (arguments.gpu_id >= 0, "runs on CPUs, so it takes no --gpu-id"),
    ):
        if is_wrong:
            raise ValueError(f"--ray {cause}")
    if os.path.exists(arguments.output) and os.listdir(arguments.output):
        raise InputError(arguments.output, None, "is not empty; choose a new folder")
    arguments.output = os.path.abspath(arguments.output)
    arguments.files = [str(file) for path in arguments.files for file in _files_in(Path(path))]
    arguments.rules = list(map(os.path.abspath, arguments.rules or ()))
    if arguments.model and os.path.exists(arguments.model):
        arguments.model = os.path.abspath(arguments.model)


def _files_in(path: Path) -> list[Path]:
    """As in any folder of shards, names that start with . or _ are not data."""
    path.stat()
    if not path.is_dir():
        return [path.absolute()]
    entries = [entry for entry in sorted(path.iterdir()) if entry.name[0] not in "._"]
    if not entries:
        raise InputError(path, None, "holds no files")
    return [file for entry in entries for file in _files_in(entry)]


def _read(row: dict[str, Any], arguments: argparse.Namespace) -> Iterator[dict[str, bytes]]:
    for shard in read_shards(int(row["id"]), arguments):
        yield {"shard": pickle.dumps(shard)}


class _Actor(ShardWriter):
    def __call__(self, row: dict[str, Any]) -> dict[str, bytes]:
        shard: Shard = pickle.loads(row["shard"])
        return {"outcome": pickle.dumps(self.write(shard))}


def _parse_shards(arguments: argparse.Namespace, schema: Any) -> Iterator[Any]:
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = False
    context.target_max_block_size = 1  # each shard is a block, and so a task of its own
    context.max_consecutive_actor_init_deaths = _FAILED_STARTS
    count = len(arguments.files)
    outcomes = (
        ray.data.range(count, override_num_blocks=count)
        # Reading is light, and must find room on a machine whose cores all have a worker.
        .flat_map(_read, fn_args=(arguments,), num_cpus=0)
        .map(
            _Actor,
            fn_constructor_args=(arguments, schema),
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=arguments.jobs),
            num_cpus=1,
        )
    )
    return (pickle.loads(row["outcome"]) for row in outcomes.iter_rows())


def _report(outcomes: Iterator[Any], folder: Path) -> None:
    from tqdm import tqdm

    skipped: list[InputError] = []
    with tqdm(unit=" records", delay=2, leave=False, disable=None) as progress:
        for count, errors, warnings in outcomes:
            progress.update(count)
            for message in (*errors[: max(_MOST_SHOWN - len(skipped), 0)], *warnings):
                note(message)
            skipped += errors
    for partial in folder.glob(".*.partial"):  # left by a worker that was killed
        partial.unlink()
    if skipped:
        skipped.sort(key=lambda error: (error.args[0], error.args[1] or 0))
        text = "".join(f"{error}\n" for error in skipped)
        write_bytes(folder / REPORT_FILE, encode(text))
    write_bytes(folder / DONE_FILE, b"")
    if skipped:
        cause = f"lists the input that was skipped ({len(skipped):,}); all the rest was parsed"
        raise InputError(folder / REPORT_FILE, None, cause)
