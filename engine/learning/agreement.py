"""How far people agree when they label the same documents. Not everyone need label every one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from engine.errors import InputError

# By document, each person's label.
Labellings = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class PairAgreement:
    first: str
    second: str
    documents: int
    agreement: float
    # Cohen's kappa; None if both gave one and the same label throughout.
    kappa: float | None


@dataclass(frozen=True)
class LabelAgreement:
    label: str
    # The documents that anybody gave this label, and those that everybody did.
    documents: int
    unanimous: int
    # When one person gives this label, the chance that another does too.
    agreement: float


@dataclass(frozen=True)
class Dispute:
    document: str
    agreement: float
    labels: dict[str, str]


@dataclass(frozen=True)
class Agreement:
    people: list[str]
    # Those that at least two people labelled. The others count nowhere.
    documents: int
    # The share of pairs of people who gave the same label, averaged over the documents.
    agreement: float
    # Krippendorff's alpha for nominal data; None if only one label was ever given.
    alpha: float | None
    pairs: list[PairAgreement]
    by_label: list[LabelAgreement]
    # The least agreed first.
    disputes: list[Dispute]


def measure_agreement(labellings: Labellings) -> Agreement:
    shared = {document: labels for document, labels in labellings.items() if len(labels) > 1}
    if not shared:
        raise InputError("Agreement needs at least two people's labels for the same document.")
    tallies = [Counter(labels.values()) for labels in shared.values()]
    shares = [_agreeing_share(tally) for tally in tallies]
    disputes = [
        Dispute(document, share, dict(sorted(labels.items())))
        for (document, labels), share in zip(shared.items(), shares, strict=True)
        if share < 1
    ]
    return Agreement(
        people=sorted({person for labels in shared.values() for person in labels}),
        documents=len(shared),
        agreement=fmean(shares),
        alpha=_krippendorff_alpha(tallies),
        pairs=_pairs(shared.values()),
        by_label=_by_label(tallies),
        disputes=sorted(disputes, key=lambda dispute: dispute.agreement),
    )


def _agreeing_share(tally: Counter[str]) -> float:
    total = tally.total()
    return sum(count * (count - 1) for count in tally.values()) / (total * (total - 1))


def _krippendorff_alpha(tallies: Sequence[Counter[str]]) -> float | None:
    pooled: Counter[str] = Counter()
    for tally in tallies:
        pooled.update(tally)
    if len(pooled) == 1:
        return None
    observed = sum(tally.total() * (1 - _agreeing_share(tally)) for tally in tallies)
    return 1 - observed / (pooled.total() * (1 - _agreeing_share(pooled)))


def _pairs(labellings: Iterable[Mapping[str, str]]) -> list[PairAgreement]:
    given: defaultdict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for labels in labellings:
        for first, second in combinations(sorted(labels), 2):
            given[first, second].append((labels[first], labels[second]))
    return [_pair(*people, labels) for people, labels in sorted(given.items())]


def _pair(first: str, second: str, labels: Sequence[tuple[str, str]]) -> PairAgreement:
    observed = fmean(one == other for one, other in labels)
    firsts, seconds = map(Counter, zip(*labels, strict=True))
    chance = sum(count * seconds[label] for label, count in firsts.items()) / len(labels) ** 2
    kappa = (observed - chance) / (1 - chance) if chance < 1 else None
    return PairAgreement(first, second, len(labels), observed, kappa)


def _by_label(tallies: Sequence[Counter[str]]) -> list[LabelAgreement]:
    # For each label and document: how many people gave it, of how many.
    votes: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for tally in tallies:
        for label, count in tally.items():
            votes[label].append((count, tally.total()))
    return [
        LabelAgreement(
            label,
            documents=len(counts),
            unanimous=sum(count == total for count, total in counts),
            agreement=sum(count * (count - 1) for count, _ in counts)
            / sum(count * (total - 1) for count, total in counts),
        )
        for label, counts in sorted(votes.items())
    ]
