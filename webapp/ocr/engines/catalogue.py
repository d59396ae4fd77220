from engine.ocr.engines.catalogue import Catalogue, configuration_file, read_catalogue
from engine.ocr.engines.engine import Engine
from webapp.collections.options import installed_tesseract


def catalogue() -> Catalogue:
    """The file is read each time, so a change to it needs no restart."""
    tesseract = installed_tesseract()
    return read_catalogue(configuration_file(), tesseract)


def available_engines() -> list[Engine]:
    """Each has a `key` for `start_engine_run`, a `name`, and `languages` by code."""
    return list(catalogue().engines.values())
