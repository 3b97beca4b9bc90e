"""Runs random programs through stnc, and compares their results with the interpreter's."""

import argparse
import os
import sys
import time
from collections import Counter
from pathlib import Path

from .campaign import Campaign
from .check import MISMATCH
from .compiler import Compiler
from .generator import FAMILIES
from .report import save_fault

BUILD = Path(__file__).resolve().parents[2] / "build"


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python3 -m fuzz",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("--seed", type=int, default=0, help="fixes the programs, their inputs and their settings")
    add("--programs", type=positive, default=1000, help="how many to run")
    add("--first", type=int, default=0, help="the number of the first program")
    add("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES), help="of programs")
    add("--target", choices=["cpu", "cuda"], default="cpu", help="cuda runs under the emulation")
    add("--batch", type=positive, default=50, help="programs in one compilation")
    add("--jobs", type=positive, default=os.cpu_count(), help="batches that run at once")
    add("--stnc", type=Path, default=os.environ.get("STNC", BUILD / "stnc"), help="the compiler")
    add("--faults", type=Path, default=BUILD / "faults", help="the folder for reproducers")
    add("--shrink-seconds", type=float, default=120, help="the limit for each fault")
    arguments = parser.parse_args()
    if not os.access(arguments.stnc, os.X_OK):
        parser.error(f"cannot run {arguments.stnc}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    numbers = range(arguments.first, arguments.first + arguments.programs)
    compiler, families = Compiler(arguments.stnc.resolve()), tuple(arguments.families)
    campaign = Campaign(
        compiler, arguments.seed, numbers, arguments.batch, families, arguments.target
    )
    start, schedules, symptoms = time.monotonic(), Counter[str](), []
    for outcome in campaign.run(arguments.jobs):
        schedules += outcome.schedules
        if not (fault := outcome.fault):
            continue
        first, last = outcome.numbers[0], outcome.numbers[-1]
        print(f"Programs {first} to {last}: {fault.symptom}", flush=True)
        # One message has one cause, as a rule, but wrong results may have many.
        if fault.symptom == MISMATCH or fault.symptom not in symptoms:
            folder = arguments.faults.resolve() / f"{arguments.seed}-{first}"
            print(save_fault(campaign.shrink(fault, arguments.shrink_seconds), folder), flush=True)
        symptoms.append(fault.symptom)
    covered = ", ".join(f"{count} {name}" for name, count in schedules.most_common())
    print(
        f"{len(numbers)} programs in {time.monotonic() - start:.0f} s; "
        f"{covered or 'none with a special schedule'}; {len(symptoms)} batches failed"
    )
    return 1 if symptoms else 0


if __name__ == "__main__":
    sys.exit(main())
