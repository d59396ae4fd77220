from django.core.cache import cache

from engine.ocr.engines.catalogue import Catalogue, configuration_file, read_catalogue
from engine.ocr.engines.engine import Engine
from engine.text.tesseract import find_tesseract
from webapp.runs.status import TESSERACT_CACHE_S


def catalogue() -> Catalogue:
    """The file is read each time, so a change to it needs no restart."""
    tesseract = cache.get_or_set("tesseract", find_tesseract, TESSERACT_CACHE_S)
    return read_catalogue(configuration_file(), tesseract)


def available_engines() -> list[Engine]:
    """Each has a `key` for `start_engine_run`, a `name`, and `languages` by code."""
    return list(catalogue().engines.values())
