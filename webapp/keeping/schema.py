"""Which migrations a database or a backup has, and its models as they were at that point."""

from collections.abc import Iterable

from django.apps.registry import Apps
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.migrations.state import ProjectState
from django.db.models import Model

# An app's label, and the name of one of its migrations.
Step = tuple[str, str]

# Libraries' tables that hold nothing of a site's own: permissions, which are not used, failed
# logins, and queue messages, which the supervisor sends anew.
DISPOSABLE_APPS = {"auth", "axes", "contenttypes", "django_q"}


def applied_steps() -> set[Step]:
    applied = MigrationRecorder(connection).applied_migrations()
    return {step for step in applied if step[0] not in DISPOSABLE_APPS}


def is_from_later_release(steps: Iterable[Step]) -> bool:
    known = MigrationLoader(None).disk_migrations
    squashed = {tuple(step) for migration in known.values() for step in migration.replaces}
    return not set(steps) <= known.keys() | squashed


def is_up_to_date() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def models_at(steps: set[Step]) -> Apps:
    graph = MigrationLoader(None).graph
    if not steps:
        return ProjectState().apps
    return graph.make_state(sorted(steps & graph.nodes.keys())).apps


def migrate_to(steps: set[Step]) -> None:
    """Give a database with nothing in it exactly the tables of those migrations."""
    executor = MigrationExecutor(connection)
    graph, applied = executor.loader.graph, executor.loader.applied_migrations
    wanted = {needed for step in steps & graph.nodes.keys() for needed in graph.forwards_plan(step)}
    in_order = {
        (migration.app_label, migration.name): migration
        for migration, _ in executor.migration_plan(graph.leaf_nodes(), clean_start=True)
    }
    surplus = applied_steps() - wanted
    if backwards := [(in_order[step], True) for step in reversed(in_order) if step in surplus]:
        executor.migrate([], backwards)
        executor = MigrationExecutor(connection)
    missing = wanted - applied.keys()
    if forwards := [(in_order[step], False) for step in in_order if step in missing]:
        executor.migrate([], forwards)


def kept_models(apps: Apps) -> list[type[Model]]:
    """The models whose rows a backup holds, each after those that it refers to.

    Unmanaged models are left out: their tables, such as a search index, are derived from these.
    """
    kept = {
        model: None
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed
        and not model._meta.proxy
        and model._meta.app_label not in DISPOSABLE_APPS
    }
    ordered = []

    def visit(model: type[Model]) -> None:
        del kept[model]
        for field in model._meta.local_concrete_fields:
            if field.related_model in kept:
                visit(field.related_model)
        ordered.append(model)

    while kept:
        visit(min(kept, key=lambda model: model._meta.label))
    return ordered
