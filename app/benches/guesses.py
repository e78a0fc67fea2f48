"""Counts the kernels of a suite that run usefully with a guessed launch.

Usage: guesses.py LANESCOPE FILE.cl...

Useful means that the run ends, writes something, and has no bug, not even as a note.
With STEP=K in the environment, it takes every Kth kernel.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

BUGS = {
    "race",
    "out-of-bounds",
    "barrier-divergence",
    "uninitialized-read",
    "misaligned",
    "undefined-behavior",
    "endless-loop",
}


def kernels(path: Path) -> list[str]:
    code = re.sub(r"/\*.*?\*/|//[^\n]*", "", path.read_text(errors="replace"), flags=re.DOTALL)
    names = re.findall(r"\b(?:__)?kernel\s+(?:__attribute__\S*\s+)?void\s+(\w+)\s*\(", code)
    return list(dict.fromkeys(names))


def outcome(lanescope: str, path: Path, kernel: str) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        trace = f"{folder}/k.lanes"
        words = ["run", str(path), "--kernel", kernel, "--groups", "16", "--timeout", "20"]
        ran = subprocess.run([lanescope, *words, "-o", trace], capture_output=True, text=True, check=False)
        if ran.returncode != 0:
            return "failed", ran.stderr[ran.stderr.find("error") :][:200].replace("\n", " ")
        report = subprocess.check_output([lanescope, "report", trace, "--json"])
    launch = json.loads(report)["launches"][0]
    for name, key in [("accused", "findings"), ("noted", "notes")]:
        for found in launch[key]:
            is_harmless = key == "notes" and "was guessed" not in found["message"]
            if found["kind"] in BUGS and not is_harmless:
                return name, found["message"][:200]
    writes = (re.match(r"(global|image)\.(store|atomic)", key) for key in launch["totals"])
    return ("useful" if any(writes) else "idle"), ""


def main() -> None:
    lanescope, *files = sys.argv[1:]
    cases = [(Path(file), name) for file in files for name in kernels(Path(file))]
    counts: Counter[str] = Counter()
    for path, name in cases[:: int(os.environ.get("STEP", "1"))]:
        result, why = outcome(lanescope, path, name)
        counts[result] += 1
        print(result, path.name, name, why, flush=True)
    print(dict(counts))


if __name__ == "__main__":
    main()
