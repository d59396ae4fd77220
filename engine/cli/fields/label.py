"""`pressmark fields label`: labels fragments with a model."""

from pathlib import Path

import click

from engine.cli.fields.options import blaming, data_argument, read_data, unused_jobs_option
from engine.cli.options import ExistingFile, json_option
from engine.cli.output import Report
from engine.fields.model import FieldModel


@click.command()
@data_argument
@click.option("--model", "model_path", type=ExistingFile, required=True, help="From `train`.")
@unused_jobs_option
@json_option
def label(data: Path, model_path: Path, as_json: bool) -> None:
    """Give each fragment a label. DATA needs no label column."""
    columns = ["Document", "Text", "Label", "Confidence"]
    with Report(as_json, columns) as report, blaming(report, model_path):
        model = FieldModel.load(model_path)
        with blaming(report, data):
            fragments = read_data(data, labelled=False)
            for one, answer in zip(fragments, model.predict(fragments), strict=True):
                record = {"document": one.document, "text": one.text, "label": answer.label}
                report.add(
                    record | {"confidence": round(answer.confidence, 4)},
                    [*record.values(), f"{answer.confidence:.0%}"],
                )
