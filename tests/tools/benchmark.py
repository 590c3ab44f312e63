"""Measures spark beside its peers in one run, and prints Markdown tables. Not a test.

    python tests/tools/benchmark.py [SECTION]...

Needs Linux, sed, jq, GNU time and the `bench` extra. It scores --repair and extract
if SPARK_CORPUS is set.
"""

import compileall
import sys
import tempfile
from pathlib import Path

import bench_hardness
import bench_repair
import bench_rows
import bench_speed
import bench_wild

import spark_cli

SECTIONS = {
    "throughput": bench_speed.throughput,
    "unfenced": bench_speed.unfenced,
    "startup": bench_speed.startup,
    "latency": bench_speed.latency,
    "partial": bench_speed.partial,
    "scaling": bench_speed.scaling,
    "memory": bench_speed.memory,
    "batch": bench_speed.batch,
    "rows": bench_rows.speed,
    "rows-memory": bench_rows.memory,
    "rows-growth": bench_rows.growth,
    "extractor": bench_rows.extractor,
    "ask": bench_speed.ask,
    "floods": bench_speed.floods,
    "hardness": bench_hardness.hardness,
    "repair": bench_repair.score,
    "brackets": bench_wild.brackets,
    "wild": bench_wild.score,
}

if __name__ == "__main__":
    compileall.compile_dir(spark_cli.__path__[0], quiet=1)  # As installing a wheel does.
    for name in sys.argv[1:] or SECTIONS:
        print(f"\n## {name}\n")
        with tempfile.TemporaryDirectory() as folder:
            for row in SECTIONS[name](Path(folder)):
                print("|", " | ".join(row), "|", flush=True)
