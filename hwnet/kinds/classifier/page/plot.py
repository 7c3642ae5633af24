"""A classifier's boxes, projected on two features."""

import io
import warnings
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from numpy.typing import ArrayLike, NDArray

from hwnet.base.errors import InputError, did_you_mean
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.intervals import Region, class_regions, on_one_line

FORMATS = ("svg", "png", "pdf")

_MOST_BOXES_OF_A_CLASS = 200
_MOST_POINTS = 2_000
_MOST_LEGEND_ENTRIES = 20
_LONGEST_NAME = 40
_MARGIN = 0.04
_STYLE: Any = {
    "svg.hashsalt": "hwnet",
    "svg.fonttype": "none",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_NO_DATES: dict[str, dict[str, None]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": {"CreationDate": None},
    "png": {},
}


def boxes_svg(classifier: Classifier, features: Sequence[str] = ()) -> str:
    """An `<svg>` element to place in a page."""
    document = boxes_image(classifier, "svg", features).decode()
    return document[document.index("<svg") :]


def boxes_image(
    classifier: Classifier,
    format: str,
    features: Sequence[str] = (),
    samples: ArrayLike | None = None,
) -> bytes:
    """The plot over the named features, or the most restricted ones, with any samples as dots."""
    if format not in FORMATS:
        raise InputError(f"a plot's name must end in one of .{', .'.join(FORMATS)}")
    shown = _chosen(classifier, features)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        if format == "svg":
            # The viewer's fonts draw the text.
            warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(7.5, 5), layout="constrained")
        _Plot(figure.subplots(), classifier, shown).draw(samples)
        image = io.BytesIO()
        figure.savefig(image, format=format, dpi=130, metadata=_NO_DATES[format])
    return image.getvalue()


def _chosen(classifier: Classifier, names: Sequence[str]) -> list[int]:
    for name in names:
        if name not in classifier.features:
            hint = did_you_mean(name, classifier.features)
            raise InputError(f"the classifier has no feature {name!r}{hint}")
    if len(names) > 2 or len(set(names)) < len(names):
        raise InputError("a plot shows two different features")
    uses = Counter(
        feature
        for _, parts in class_regions(classifier)
        for region in parts
        for feature in region.bounds
    )
    indicators = {indicator.feature for indicator in classifier.indicators}
    ranked = sorted(range(len(classifier.features)), key=lambda f: (f in indicators, -uses[f]))
    chosen = list(dict.fromkeys([*map(classifier.features.index, names), *ranked]))[:2]
    return chosen if names else sorted(chosen)


def _short(name: str) -> str:
    name = on_one_line(name)
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


class _Plot:
    """With a single feature, each class has a band of its own in place of the second."""

    def __init__(self, axes: Axes, classifier: Classifier, shown: list[int]) -> None:
        self.axes, self.classifier, self.shown = axes, classifier, shown
        self.regions = class_regions(classifier)
        self.spans = classifier.quantiser.spans
        self.seen = {feature: self._codes_in_view(feature) for feature in shown}
        count = len(classifier.classes)
        palette = matplotlib.colormaps["tab10" if count <= 10 else "tab20"]
        self.colours = to_rgba_array([palette(label % palette.N) for label in range(count)])

    def draw(self, samples: ArrayLike | None) -> None:
        axes, classifier = self.axes, self.classifier
        drawn = sum(map(self._boxes, range(len(classifier.classes))))
        if samples is not None:
            self._dots(np.asarray(samples))
        axes.set_xlim(self._view(self.shown[0]))
        axes.set_xlabel(_short(classifier.features[self.shown[0]]))
        if len(self.shown) == 2:
            axes.set_ylim(self._view(self.shown[1]))
            axes.set_ylabel(_short(classifier.features[self.shown[1]]))
        else:
            axes.set_ylim(len(classifier.classes) - 0.5, -0.5)
            axes.set_yticks([])
        title = f"Boxes: {drawn:,}"
        if drawn < classifier.dendrites:
            title += f" of {classifier.dendrites:,}"
        if len(classifier.features) > 2:
            title += f", projected from {len(classifier.features):,} features"
        axes.set_title(title, loc="left")
        self._legend()

    def _codes_in_view(self, feature: int) -> tuple[int, int]:
        """All, unless the feature is a raw integer, whose bounds may fill little of its type."""
        least, most = self.spans[feature]
        boxes = (region.bounds for _, parts in self.regions for region in parts)
        ends = [end for box in boxes for end in box.get(feature, ()) if least < end < most]
        if not ends or not self.classifier.quantiser.is_raw(feature):
            return least, most
        room = max(4, (max(ends) - min(ends)) // 2, abs(ends[0]) // 4)
        return max(least, min(ends) - room), min(most, max(ends) + room)

    def _span(self, feature: int, low: int, high: int) -> tuple[float, float]:
        """An open end runs out of the view."""
        (least, most), value = self.seen[feature], self.classifier.quantiser.value
        beyond = 2 * _MARGIN * (most - least + 1)
        return (
            value(feature, max(low, least) - 0.5 - beyond * (low <= least)),
            value(feature, min(high, most) + 0.5 + beyond * (high >= most)),
        )

    def _view(self, feature: int) -> tuple[float, float]:
        (least, most), value = self.seen[feature], self.classifier.quantiser.value
        margin = 0.5 + _MARGIN * (most - least + 1)
        return value(feature, least - margin), value(feature, most + margin)

    def _boxes(self, label: int) -> int:
        any_of, parts = self.regions[label]
        frames = [] if any_of else [region for region in parts if not region.hole]
        parts = [
            reduce(Region.within, frames, region) if region.hole else region
            for region in parts
            if not region.bounds or region.bounds.keys() & set(self.shown)
        ]
        visible = [region for region in parts if not region.empty][:_MOST_BOXES_OF_A_CLASS]
        colour = tuple(self.colours[label])
        for region in visible:
            spans = [self._span(f, *region.bounds.get(f, self.spans[f])) for f in self.shown]
            (left, right), (bottom, top), *_ = *spans, (label - 0.35, label + 0.35)
            opacity = 0.0 if region.hole else 0.3 / (len(visible) + 1)
            self.axes.add_patch(
                Rectangle(
                    (left, bottom),
                    right - left,
                    top - bottom,
                    facecolor=to_rgba(colour, opacity),
                    edgecolor=colour,
                    linestyle="--" if region.hole else "-",
                )
            )
        return len(visible)

    def _dots(self, samples: NDArray[np.floating]) -> None:
        samples = samples[~np.isnan(samples).any(axis=1)]
        samples = samples[:: -(-len(samples) // _MOST_POINTS) or 1]
        labels = self.classifier.decide(samples).label
        across = samples[:, self.shown[1]] if len(self.shown) == 2 else labels
        self.axes.scatter(
            samples[:, self.shown[0]], across, s=16, c=self.colours[labels], edgecolors="white",
            linewidths=0.4, zorder=3,
        )  # fmt: skip

    def _legend(self) -> None:
        names = list(map(_short, self.classifier.classes[:_MOST_LEGEND_ENTRIES]))
        handles = [Patch(color=tuple(colour)) for colour in self.colours[: len(names)]]
        if any(patch.get_linestyle() == "--" for patch in self.axes.patches):
            names.append("cut out")
            handles.append(Patch(fill=False, linestyle="--"))
        self.axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
