import re
from typing import Any

from django import forms

from engine.pages.contents import Grid, Table
from webapp.contents.corrections import all_cells
from webapp.contents.editing import Edit, boundaries, layout_of
from webapp.contents.labelling import plain
from webapp.contents.sheets import field_name

CELL_NAME = re.compile(r"cell-([0-9]{1,4})-([0-9]{1,4})")
INCOMPLETE = "The form came incomplete, and nothing was saved. Correct the table again."


class BoundariesField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        try:
            return [float(one) for one in (value or "").split()]
        except ValueError:
            raise forms.ValidationError("Give numbers such as 0.25, parted by spaces.") from None


def shown_values(table: Table, grid: Grid) -> dict[str, str]:
    return {
        "caption": table.caption,
        "header_rows": str(table.header_rows),
        "row_boundaries": " ".join(map(str, boundaries(grid.row_edges))),
        "column_boundaries": " ".join(map(str, boundaries(grid.column_edges))),
        "layout": layout_of(table),
    } | {field_name(one.row, one.column): one.text for one in all_cells(table) if one.text}


class TableForm(forms.Form):
    """Sends back what it showed, so that only what was changed on the page is taken.

    The template draws the cells' fields, since a table may have thousands.
    """

    caption = forms.CharField(required=False, widget=forms.Textarea({"dir": "auto", "rows": 2}))
    header_rows = forms.IntegerField(min_value=0)
    row_boundaries = BoundariesField(required=False, label="Between the rows")
    column_boundaries = BoundariesField(required=False, label="Between the columns")
    # Given by a button.
    turn = forms.IntegerField(required=False)
    layout = forms.CharField(widget=forms.HiddenInput)
    shown = forms.JSONField(widget=forms.HiddenInput)

    @classmethod
    def showing(cls, table: Table, grid: Grid, typed: dict[str, str]) -> "TableForm":
        shown = shown_values(table, grid)
        return cls(initial=shown | typed | {"shown": shown})

    def clean_shown(self) -> dict[str, str]:
        shown = self.cleaned_data["shown"]
        if not (isinstance(shown, dict) and all(isinstance(one, str) for one in shown.values())):
            raise forms.ValidationError(INCOMPLETE)
        return shown

    def typed(self) -> dict[str, str]:
        """What was changed, valid or not, by the name of its field."""
        self.is_valid()
        if (shown := self.cleaned_data.get("shown")) is None:
            return {}
        own = self.fields.keys() - {"shown", "layout"}
        names = (name for name in self.data if name in own or CELL_NAME.fullmatch(name))
        sent = {name: plain(self.data[name]) for name in names}
        return {name: text for name, text in sent.items() if text != plain(shown.get(name, ""))}

    def edit(self) -> Edit:
        typed = self.typed()
        changed = {name: value for name, value in self.cleaned_data.items() if name in typed}
        # Its button gives the name of a cell's field.
        unmerge = next(iter(cells_among({self.data.get("unmerge", ""): ""})), None)
        # Its box gives the names of the fields that were shown as doubtful.
        names = self.data.get("confirm", "").split()
        confirmed = cells_among({name: self.cleaned_data["shown"].get(name, "") for name in names})
        return Edit(cells_among(typed), unmerge, confirmed=confirmed, **changed)


def cells_among(typed: dict[str, str]) -> dict[tuple[int, int], str]:
    named = ((CELL_NAME.fullmatch(name), text) for name, text in typed.items())
    return {(int(found[1]), int(found[2])): text for found, text in named if found}
