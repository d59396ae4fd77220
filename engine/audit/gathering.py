"""Makes an audit of pages as they come, keeping little of each."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date

from engine.audit import report
from engine.audit.report import Audit, Group, LeftOut, RatedPage, Volume
from engine.audit.rereading import Gain, draw_sample
from engine.audit.sheets import AuditedPage, Book, Failure, Sheet
from engine.audit.totals import Total


@dataclass
class _Tally:
    total: Total = field(default_factory=Total)
    page_count: int = 0
    pages_with_lost_lines: int = 0
    rates: list[tuple[int, float | None]] = field(default_factory=list)
    # By number, those that could be read again.
    pictured: dict[int, Sheet] = field(default_factory=dict)


class Gatherer:
    def __init__(self) -> None:
        self.failures: dict[Failure, None] = {}
        self._books: dict[Book, _Tally] = defaultdict(_Tally)
        self._groups: dict[str, dict[str, Total]] = defaultdict(lambda: defaultdict(Total))
        self._reasons: Counter[str] = Counter()
        self._worst: list[tuple[float, RatedPage]] = []

    def add(self, page: AuditedPage, delivery: str) -> None:
        book, number, estimate = page.sheet.book, page.sheet.number, page.estimate
        tally, total = self._books[book], Total.of_page(estimate)
        tally.page_count = max(tally.page_count, number)
        if estimate.cer is None:
            self._reasons[estimate.reason] += 1
        if not page.is_ocr:
            return
        tally.total = Total.of([tally.total, total])
        tally.pages_with_lost_lines += bool(estimate.lost)
        tally.rates.append((number, estimate.cer))
        if page.sheet.picture:
            tally.pictured[number] = page.sheet
        for subject, label in [
            ("delivery", delivery),
            ("language", report.label_of_language(estimate.language)),
            ("engine", report.label_of_engine(page.engine)),
        ]:
            self._groups[subject][label] = Total.of([self._groups[subject][label], total])
        if estimate.cer is not None:
            rates = estimate.cer, estimate.low, estimate.high
            # A loose file is known by its name, and not by its place in its folder.
            where = (page.file, page.page) if page.sheet.is_loose else (book.name, number)
            rated = RatedPage(*where, estimate.language, *rates, len(estimate.lost))
            heapq.heappush(self._worst, (estimate.cer, rated))
            if len(self._worst) > report.MOST_WORST_PAGES:
                heapq.heappop(self._worst)

    def samples(self) -> Iterator[list[Sheet]]:
        """Of each book, the pages to read again."""
        for tally in self._books.values():
            rates = {n: cer for n, cer in tally.rates if cer is not None and n in tally.pictured}
            if rates:
                yield [tally.pictured[number] for number in draw_sample(rates)]

    def audit(self, title: str, gains: Mapping[Book, Gain]) -> Audit:
        books = [(book, tally) for book, tally in self._books.items() if tally.total.pages]
        books.sort(key=lambda one: (one[1].total.cer is None, -(one[1].total.cer or 0)))
        redo_count = sum(tally.total.is_poor for _, tally in books)
        volumes = [
            Volume(
                book.name,
                tally.page_count,
                tally.total,
                report.strip_of(sorted(tally.rates), tally.page_count)
                if place < report.MOST_STRIPS
                else (),
                tally.pages_with_lost_lines,
                gains.get(book),
            )
            for place, (book, tally) in enumerate(books[: max(redo_count, report.MOST_STRIPS)])
        ]
        return Audit(
            title=title,
            made_on=date.today(),
            total=Total.of(tally.total for _, tally in books),
            volumes=volumes,
            volume_count=len(books),
            redo_count=redo_count,
            worst_pages=[page for _, page in sorted(self._worst, reverse=True)],
            breakdowns={
                subject: report.worst_first([Group(*one) for one in groups.items()])
                for subject, groups in self._groups.items()
            },
            left_out=[LeftOut(*one) for one in self._reasons.most_common()],
            failures=list(self.failures),
        )
