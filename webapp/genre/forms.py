from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from django import forms

from engine.genre.vocabulary import genre_label
from webapp.documents.forms import TableForm
from webapp.genre.importing import NEAREST_FOLDER
from webapp.genre.schemes import MOST_OWN_GENRES

LEVELS = [
    (NEAREST_FOLDER, "The folder that holds each document"),
    (1, "The top folders"),
    (2, "The second level"),
    (3, "The third level"),
    (4, "The fourth level"),
]


class OwnGenresForm(forms.Form):
    """A box for each genre that the page showed, whose hidden twin has its name as it was."""

    own = forms.CharField(
        label="Add genres",
        help_text="One on each line.",
        widget=forms.Textarea(attrs={"rows": 3, "dir": "auto"}),
        required=False,
    )
    own_only = forms.BooleanField(
        label="Use these instead of Pressmark's", required=False, show_hidden_initial=True
    )

    def __init__(self, genres: Sequence[str], **options: Any) -> None:
        super().__init__(**options)
        if self.is_bound:
            sent = (self.data.get(f"was-{number}", "") for number in range(MOST_OWN_GENRES))
            genres = list(takewhile(bool, sent))
        self.genres = {f"genre-{number}": genre for number, genre in enumerate(genres)}
        for name, genre in self.genres.items():
            self.fields[name] = forms.CharField(
                label=f"The name of “{genre_label(genre)}”",
                initial=genre_label(genre),
                widget=forms.TextInput(attrs={"dir": "auto"}),
                required=False,
            )

    @property
    def rows(self) -> list[tuple[forms.BoundField, str]]:
        return [(self[name], genre) for name, genre in self.genres.items()]

    @property
    def renamed(self) -> dict[str, str]:
        changed = (name for name in self.changed_data if name in self.genres)
        return {self.genres[name]: self.cleaned_data[name] for name in changed}


class LabelTableForm(TableForm):
    file = forms.FileField(
        label="Table",
        help_text="CSV or XLSX with the columns “file” (a name, path or checksum) and “genre”, "
        "and “group” if some documents are of one series or publisher.",
    )
    add_genres = forms.BooleanField(label="Add any genres that are new", required=False)

    field_order = ["file", "add_genres"]


class FolderLevelForm(forms.Form):
    level = forms.TypedChoiceField(
        label="Folders to look at",
        choices=LEVELS,
        coerce=int,
        required=False,
    )
