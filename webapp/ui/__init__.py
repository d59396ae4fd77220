"""What every app's pages and API share: lists, exports, forms, charts and errors.

A page extends collections/base.html and works as plain links and forms. The content security policy
forbids inline scripts and styles, so anything of varying size is drawn with SVG attributes. Users'
text gets dir="auto". Colours, type and spacing are the variables of frontend/css/base.css.

- A list uses `listing`, ui/filters.html, ui/no_matches.html and the tags for paging and exports.
- Numbers use `percent`, `counted`, `meter` and `bar_chart`; pictures `page_image` and
  `cover_image`.
- Work under way is a `run_summary` inside an element with ui/live.html.
- `forms.EditForm` takes only what was changed, for what a colleague may also edit.
  `forms.refusal_on` shows an `InputError` on a form; the API answers it with 400.
- `data-warn-unsaved` guards a form with long typing, and `data-key` gives an action its key.

A long list stays quick because one index for each order holds every column that it is filtered by,
and `paging` finds a page's keys before it fetches their rows. So a new filter's column belongs in
its model's `list_indexes`, and its query in benchmarks/site_lists.py. Extra columns are subqueries,
which a count leaves out, and totals of pages come from one row a document.
"""
