"""Scores the shipped record model on a folder with a records.csv, as `fields record` reads it.

Usage: python benchmarks/record_card.py DATA
"""

import json
import subprocess
import sys
from pathlib import Path

from engine.records.evaluation import Answer, score_answers
from engine.records.examples import Example, read_truths
from engine.records.front import Front
from engine.records.suggestion import SEPARATOR, Value

# From this confidence, the site asks for no review.
SURE = 0.8


def answers_for(data: Path) -> list[Answer]:
    truths = read_truths(data / "records.csv")
    command = [sys.executable, "manage.py", "fields", "record", "--json", *map(str, truths)]
    answers = []
    for line in subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines():
        record = json.loads(line)
        texts = {"title": record["title"], "authors": SEPARATOR.join(record["authors"])}
        values = {
            name: Value(text, record["evidence"][name]["confidence"])
            for name, text in texts.items()
            if text
        }
        example = Example(Front([]), truths[Path(record["file"])], record["genre"], "")
        answers.append(Answer(example, values))
    return answers


if __name__ == "__main__":
    answers = answers_for(Path(sys.argv[1]))
    print(f"| Measure, % | The {len(answers)} documents |")
    for measure, share in score_answers(answers).items():
        print(f"| {measure} | {100 * share:.1f} |")
    titled = (one for one in answers if "title" in one.values)
    sure = [one for one in titled if one.values["title"].confidence >= SURE]
    right, exact = sum(a.has_right_title for a in sure), sum(a.has_exact_title for a in sure)
    print(f"{len(sure)} titles need no review: {right} are right, and {exact} exact.")
