#!/usr/bin/env python3
"""Times two examples beside the same programs in CUDA C++, in turns, on an NVIDIA GPU.

It needs `nvcc`, and fails if the answers differ or an example takes over 1.10 times as long.
"""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
LIMIT = 1.10
# For each: a size at which the solve takes seconds on an H100, the figures of its answer, and how far
# apart the two sides' may be, since they sum and fuse in different orders.
APPLICATIONS = {
    "conjugate_gradients": (4000, r"(?:host|solution): (\S+)", {"rel_tol": 0.02}),
    "cavity": (1024, r"at [xy] = \S+ +(\S+)", {"abs_tol": 1e-4}),
}


def run(command, folder):
    """What it prints. Its failure ends the comparison."""
    environment = {"SYCL_DEVICE_SELECTOR": "cuda:0", **os.environ}
    try:
        return subprocess.check_output(command, cwd=folder, env=environment, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


def measure(program, size, figures, folder):
    start = time.perf_counter()
    printed = run([program, "--size", str(size)], folder)
    process = time.perf_counter() - start
    steps, solve = re.search(r"Solved: (\d+) \w+ in (\S+) s", printed).groups()
    answer = [float(figure) for figure in re.findall(figures, printed)]
    return {"process": process, "solve": float(solve), "steps": int(steps), "answer": answer}


def agree(ours, theirs, tolerance):
    pairs = list(zip(ours["answer"], theirs["answer"], strict=True))
    same_work = math.isclose(ours["steps"], theirs["steps"], rel_tol=0.002)
    return same_work and pairs and all(math.isclose(a, b, **tolerance) for a, b in pairs)


def compare(name, examples, rounds, folder):
    """Prints two rows of the table, and returns whether both are within the limit."""
    size, figures, tolerance = APPLICATIONS[name]
    peer = Path(folder) / name
    run(["nvcc", "-O3", "-arch=native", "-std=c++17", HERE / f"{name}.cu", "-o", peer], folder)
    ours, theirs = [], []
    sides = [(examples / name, ours), (peer, theirs)]
    for _ in range(rounds):
        for program, runs in sides:
            runs.append(measure(program, size, figures, folder))
        sides.reverse()
        if not agree(ours[-1], theirs[-1], tolerance):
            sys.exit(f"error: the answers of {name} differ:\nRust {ours[-1]}\nCUDA {theirs[-1]}")
    ratios = []
    for part in "process", "solve":
        cuda, rust = (median(it[part] for it in runs) for runs in (theirs, ours))
        ratios.append(rust / cuda)
        cells = f"{size} | {ours[0]['steps']} | {part} | {cuda:.3f} | {rust:.3f} | {rust / cuda:.2f}"
        print(f"| `{name}` | {cells} |", flush=True)
    return max(ratios) <= LIMIT


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="runs of each side; the median counts")
    parser.add_argument("--examples", type=Path, help="a folder of built examples, in place of Cargo")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error(f"--rounds is {options.rounds}, but must be at least 1")
    examples = options.examples
    if not examples:
        root = HERE.parents[1]
        targets = [f"--example={name}" for name in APPLICATIONS]
        run(["cargo", "build", "--release", "--target-dir=target", *targets], root)
        examples = root / "target/release/examples"
    print("| Example | Size | Steps | Time of | CUDA C++, s | Rust, s | Ratio |\n|--|--:|--:|--|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        slow = [it for it in APPLICATIONS if not compare(it, examples.resolve(), options.rounds, folder)]
    if slow:
        sys.exit(f"error: over {LIMIT:.2f} times CUDA's time: {', '.join(slow)}")


if __name__ == "__main__":
    main()
