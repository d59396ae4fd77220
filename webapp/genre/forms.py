from django import forms

from webapp.genre.importing import NEAREST_FOLDER

LEVELS = [
    (NEAREST_FOLDER, "The folder that holds each document"),
    (1, "The top folders"),
    (2, "The second level"),
    (3, "The third level"),
    (4, "The fourth level"),
]


class OwnGenresForm(forms.Form):
    own = forms.CharField(
        label="Your own genres",
        help_text="One on each line.",
        widget=forms.Textarea(attrs={"rows": 5, "dir": "auto"}),
        required=False,
    )
    own_only = forms.BooleanField(label="Use these instead of Pressmark's 19", required=False)


class LabelTableForm(forms.Form):
    file = forms.FileField(
        label="Table",
        help_text="CSV or XLSX with the columns “file” (a name, path or checksum) and “genre”, "
        "and “group” if some documents are of one series or publisher.",
    )
    add_genres = forms.BooleanField(label="Add any genres that are new", required=False)


class FolderLevelForm(forms.Form):
    level = forms.TypedChoiceField(
        label="Folders to look at",
        choices=LEVELS,
        coerce=int,
        required=False,
    )
