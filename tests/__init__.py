"""The tests mirror engine/ and webapp/. Those in live/ and browser/ drive a real server.

- Tests marked `corpus` use the real data in ../shared. Mark a web test of SQLite alone with
  `sqlite`. `TEST_DATABASE_URL` runs the web tests on a PostgreSQL of yours.
- Tests start from migrated databases that are kept in .pytest_cache. Set a live site's
  `migrates_itself` to test a first start.
- `forms` reads a page's form and sends it as a browser would. live/hazardous/ is the site with
  faults that a test can set off.
- A new route needs a line in webapp/access/routes.txt, and a new kind of id a row in
  webapp/cast.py. An id in a body or query goes in test_foreign_ids.py.
- A new page joins the tour in browser/test_reviewing.py, where axe checks it.
- live/test_guides.py runs the `sh` examples of the two first guides, and a `text` block after one
  is what it must print. test_manual.py checks every page's links and commands.
- engine/test_schemas.py validates our XML offline, against schemas that .ci/run installs.
- `--hypothesis-profile thorough` gives the readers and the API twenty times as many examples.
"""
