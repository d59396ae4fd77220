"""The measured accuracy and its interval, line after line, against the required level."""

from dataclasses import dataclass

from webapp.acceptance.models import AcceptanceCheck

# The plot within the picture's 400 by 130.
LEFT, RIGHT, TOP, BOTTOM = 46, 394, 8, 110
# A label any nearer to the level's would touch it.
LABEL_HEIGHT = 13


@dataclass(frozen=True)
class Chart:
    # As SVG's `points`.
    interval: str
    accuracy: str
    level_y: str
    # Each one's height and text.
    labels: list[tuple[str, str]]
    lines: int


def chart_of(check: AcceptanceCheck) -> Chart:
    # The first intervals reach down to nothing, and would leave the last ones too thin to see.
    shortfall = max(2 * (1 - check.required), 1.5 * (1 - (check.low or 0)))
    floor = max(0, int(100 * (1 - shortfall))) / 100
    lines = max(1, check.lines_counted)

    def height(accuracy: float) -> float:
        return TOP + (BOTTOM - TOP) * (1 - max(accuracy, floor)) / (1 - floor)

    def points(column: int) -> list[str]:
        return [
            f"{LEFT + (RIGHT - LEFT) * point[0] / lines:.1f},{height(point[column]):.1f}"
            for point in check.course
        ]

    level = height(check.required)
    ends = [(TOP, "100%"), (BOTTOM, f"{floor:.0%}")]
    labels = [(level, check.level), *(end for end in ends if abs(end[0] - level) > LABEL_HEIGHT)]
    return Chart(
        interval=" ".join(points(2) + points(3)[::-1]),
        accuracy=" ".join(points(1)),
        level_y=f"{level:.1f}",
        labels=[(f"{y:.1f}", text) for y, text in labels],
        lines=lines,
    )
