"""What the REST framework's settings name. Its views load this, so it cannot import them."""

from collections.abc import Iterable

from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import PageNumberPagination
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from webapp.ui.paging import Paginator


class Pagination(PageNumberPagination):
    django_paginator_class = Paginator
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


class AnyAccept(DefaultContentNegotiation):
    """A route has one kind of answer, be it JSON, an image or a file, whatever was asked for."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
