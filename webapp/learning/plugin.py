from webapp.learning import tasks  # noqa: F401 (workers must know the task)
