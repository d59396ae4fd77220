"""What an OCR file says of the program that wrote it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.errors import InputError

if TYPE_CHECKING:
    from engine.text.formats.markup import Element

# OCR-D's processors, by the engine that each wraps.
ENGINES = {
    "tesserocr": "Tesseract",
    "calamari": "Calamari",
    "ocropy": "Ocropy",
    "kraken": "Kraken",
}
MODEL_PARAMETERS = ("model", "checkpoint_dir", "checkpoint")
MODEL_ENDING = re.compile(r"(/\*.*|\.pyrnn(\.gz)?|\.mlmodel|\.traineddata|/)$")
HOCR_SYSTEM = re.compile(rb"""name=["']ocr-system["']\s+content=["']([^"'<>]{1,200})""")
NAME_AND_VERSION = re.compile(r"(.+?)\s+v?(\d\S*)")
HEAD_BYTES = 4096


@dataclass(frozen=True)
class Provenance:
    engine: str = ""
    version: str = ""
    # Its model.
    options: str = ""
    # Whether it records steps that find the layout or prepare the image, and no others.
    is_layout_only: bool = False


def provenance_of(data: bytes, agents: Sequence[str] = ()) -> Provenance:
    """`agents` are the programs that its METS names, as "ocrd-tesserocr-recognize v0.8.3"."""
    # Late: scoring plain text should not wait for lxml to load.
    from engine.text.formats.markup import local_name, parse_xml

    if found := HOCR_SYSTEM.search(data, 0, HEAD_BYTES):
        return Provenance(*_name_and_version(found[1].decode(errors="replace")))
    try:
        root = parse_xml(data)
    except InputError:
        return Provenance()
    return _of_page_xml(root, agents) if local_name(root) == "PcGts" else _of_alto(root)


def _of_alto(root: "Element") -> Provenance:
    for step in ("ocrProcessingStep", "Processing"):
        for software in root.iterfind(f"{{*}}Description//{{*}}{step}/{{*}}processingSoftware"):
            if name := software.findtext("{*}softwareName", "").strip():
                version = software.findtext("{*}softwareVersion", "").strip()
                return (
                    Provenance(name, version) if version else Provenance(*_name_and_version(name))
                )
    return Provenance()


def _of_page_xml(root: "Element", agents: Sequence[str]) -> Provenance:
    steps = root.findall("{*}Metadata/{*}MetadataItem[@type='processingStep']")
    # A processor that also segments gives only that, its first step, as the name.
    reading = [
        step
        for step in steps
        if step.get("name", "").startswith("recognition/") and "font" not in step.get("name", "")
        if step.get("value")
    ] or [step for step in steps if step.get("value", "").endswith("-recognize")]
    if not reading:
        kinds = {step.get("name", "").partition("/")[0] for step in steps}
        return Provenance(is_layout_only=bool(kinds) and kinds <= {"layout", "preprocessing"})
    processor = reading[-1].get("value", "")
    labels = {
        label.get("type", ""): label.get("value", "")
        for label in reading[-1].iterfind("{*}Labels/{*}Label")
    }
    versions = {version for name, version in map(_name_and_version, agents) if name == processor}
    version = labels.get(processor) or (versions.pop() if len(versions) == 1 else "")
    model = next((labels[name] for name in MODEL_PARAMETERS if labels.get(name)), "")
    wrapper = processor.removesuffix("-recognize")
    engine = ENGINES.get(wrapper.rpartition("-")[2])
    if engine is None:
        return Provenance(wrapper, version, _model_name(model))
    # The version is the wrapper's: there is no Tesseract 0.8.3.
    return Provenance(engine, f"{wrapper} {version}" if version else "", _model_name(model))


def _name_and_version(text: str) -> tuple[str, str]:
    found = NAME_AND_VERSION.match(text.strip())
    return (found[1], found[2]) if found else (text.strip(), "")


def _model_name(model: str) -> str:
    model = MODEL_ENDING.sub("", model)
    return model.rpartition("/")[2] if model.startswith("/") else model
