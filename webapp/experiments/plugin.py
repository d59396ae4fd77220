from webapp.experiments import tasks  # noqa: F401 (a worker loads no views, and must find them)
