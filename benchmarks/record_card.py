"""Scores the shipped record model on a folder with a records.csv, as `fields record` reads it.

The model learned from both shared sets, so only another folder gives a fair figure.

Usage: python benchmarks/record_card.py DATA
"""

import json
import subprocess
import sys
from pathlib import Path

from engine.records.evaluation import Outcome, score_confidence, score_values
from engine.records.examples import Example, read_truths
from engine.records.front import Front
from engine.records.suggestion import LIST_FIELDS, SEPARATOR, Value


def outcomes_for(data: Path) -> list[Outcome]:
    truths = read_truths(data / "records.csv")
    command = [sys.executable, "manage.py", "fields", "record", "--json", *map(str, truths)]
    outcomes = []
    for line in subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines():
        record = json.loads(line)
        values = {
            name: Value(
                SEPARATOR.join(record[name]) if name in LIST_FIELDS else record[name],
                evidence["confidence"],
            )
            for name, evidence in record["evidence"].items()
        }
        outcomes.append(Outcome(Example(Front([]), truths[Path(record["file"])], ""), values))
    return outcomes


if __name__ == "__main__":
    outcomes = outcomes_for(Path(sys.argv[1]))
    print(f"| Measure, % | The {len(outcomes)} documents |")
    for measure, share in (score_values(outcomes) | score_confidence(outcomes)).items():
        print(f"| {measure} | {100 * share:.1f} |")
