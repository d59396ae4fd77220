from webapp.fields.models.patterns import Feature, Pattern
from webapp.fields.models.sets import (
    NAME_LENGTH,
    OTHER,
    SURE,
    Fragment,
    FragmentSet,
    Outcome,
    SetDocument,
    for_engine,
)
from webapp.fields.models.trained import FieldModel, Fold

__all__ = [
    "NAME_LENGTH",
    "OTHER",
    "SURE",
    "Feature",
    "FieldModel",
    "Fold",
    "Fragment",
    "FragmentSet",
    "Outcome",
    "Pattern",
    "SetDocument",
    "for_engine",
]
