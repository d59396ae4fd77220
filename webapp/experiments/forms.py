from django import forms

from webapp.experiments.studies import MAX_SIZE, USUAL_SIZE


class StudyForm(forms.Form):
    name = forms.CharField(max_length=200, initial="Blind labelling")
    size = forms.IntegerField(
        label="Number of documents",
        min_value=1,
        max_value=MAX_SIZE,
        initial=USUAL_SIZE,
        help_text="Drawn at random, once. A smaller collection is taken whole.",
    )
