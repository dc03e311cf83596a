"""The plots of a regression: regions at chosen covariates, or all along one covariate."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._base import Floats, check_choice, draw
from .._geometry import Points
from .._quantiles import QuantileRegions
from .._regression import Covariates, QuantileRegression, rows_of
from .api import plot_regions
from .axis import Axis, number, round_step
from .bands import bands_scene
from .colors import ramp, read_colors
from .figures import MOST_PANELS, show, show_in_view, show_panels
from .marks import counted_dots
from .matrix import needs_matrix
from .regions import LEVELS, Style, median_marks, outlines, percent, regions_scene
from .scene import Scene
from .tube import tube_scene
from .views import Ring, View, angle_chart, choose_view, read_center

_UNITS = {"time": " (year)", "duration": " (days)"}
_DAY = 86_400e6
_YEAR = 365.2425 * _DAY
_SLICES = {"bands": 41, "tube": 5}


@draw.register
def plot_regression(
    model: QuantileRegression,
    levels: Any = None,
    *,
    at: Any = None,
    kind: str | None = None,
    ax: Any = None,
    view: str | None = None,
    center: Any = None,
    radius: float | None = None,
    fill: bool | None = None,
    data: bool | None = None,
    median: bool = True,
    legend: bool = True,
    colors: Any = None,
    columns: Any = None,
) -> Any:
    """Draw the conditional regions as "panels", an "overlay", "bands" or a "tube"."""
    along = "bands" if model.manifold.dim == 1 else "tube"
    if at is None and getattr(model.x, "kinds", None) == ("category",):
        every = list(model.x.parts[0].categories)
        at = [name for name, fit in zip(every, model.sweep(every, far="omit"), strict=True) if fit]
    kind = kind or (along if at is None else "panels")
    check_choice(kind, f"On {model.manifold}, kind", ("panels", "overlay", along))
    overlay, y = kind == "overlay", model.y[~model.y.missing]
    style = Style.of(
        (0.5 if overlay else LEVELS) if levels is None else levels,
        fill=kind == along if fill is None else fill,
        data=kind in ("panels", "bands") if data is None else data,
        median=median,
        colors=None if overlay else read_colors(colors),
    )
    if needs_matrix(y, view, columns):
        fits = [*filter(None, model.sweep(at))] if kind == "panels" and at is not None else []
        if len(fits) != 1:
            raise ValueError("A matrix shows one value of the covariates. Give it as at=.")
        options = {"center": center, "median": median, "legend": legend, "colors": colors}
        return plot_regions(fits[0], style.levels, ax=ax, view=view, columns=columns, **options)
    shown = choose_view(y, view, center, radius)
    if kind == along:
        return show(_along(model, at, shown, read_center(center, y), style), ax, legend)

    titles = _titles(model, at)
    found = [regions for regions in model.sweep(at) if regions is not None]
    if overlay:
        hues = read_colors(colors) or ramp(len(found))
        if len(style.levels) != 1 or len(hues) != len(found):
            raise ValueError("An overlay takes one level, and one colour for each value of at.")
        parts = list(zip(found, titles, hues, strict=True))
        return show_in_view(
            y.manifold,
            lambda: shown,
            lambda v, s: _overlay(model.y, parts, v, style, s),
            ax,
            legend,
        )

    return show_panels(
        shown, titles, lambda k, v, s: regions_scene(found[k], v, style, s), ax, legend
    )


def _titles(model: QuantileRegression, at: Any) -> list[str]:
    """Describe each chosen value of the covariates."""
    if at is None:
        raise ValueError("Choose the values of the covariates to draw, with at=.")
    rows = Covariates.read(at, "at", model.x) if isinstance(model.x, Covariates) else rows_of(at)
    rows = rows if isinstance(rows, Covariates) else list(rows)
    if not 1 <= len(rows) <= MOST_PANELS:
        raise ValueError(f"at must have from 1 to {MOST_PANELS} values, not {len(rows):,}.")
    if not isinstance(rows, Covariates):
        return [f"x = {row}" for row in rows]
    import pandas as pd

    parts = []
    for name, part, fitted in zip(model.x.names, rows.parts, model.x.parts, strict=True):
        if isinstance(part, Points):
            table = fitted.with_vectors(part.vectors).columns
            texts = [", ".join(number(float(f"{v:.3g}")) for v in row) for row in table]
            if getattr(fitted.charts[0], "dial", ""):
                texts = [*map(fitted.charts[0].label, table[:, 0])]
            if table.shape[1] > 1:
                name, texts = f"({name})", [f"({text})" for text in texts]
        elif part.dtype.kind == "f":
            texts = [number(float(f"{value:.6g}")) for value in part]
        else:
            texts = list(pd.Index(part).astype(str))
        parts.append([f"{name} = {text}" for text in texts])
    return ["; ".join(row) for row in zip(*parts, strict=True)]


def _overlay(
    y: Points, parts: list[tuple[QuantileRegions, str, str]], view: View, style: Style, scene: Scene
) -> Scene:
    scene.marks += counted_dots(view, y.vectors, np.flatnonzero(~y.missing)) if style.data else []
    for k, (regions, title, color) in enumerate(parts):
        for mark in outlines(regions, view, replace(style, colors=[color]), k, len(parts)):
            alpha = 0.6 if mark.kind == "area" else 1
            scene.marks.append(replace(mark, alpha=alpha, label=mark.label and title, series=title))
        if style.median:
            stars = median_marks(view, regions.median.vectors, style, "")
            scene.marks += [replace(mark, color=color, series=title) for mark in stars]
    scene.key_title = f"{percent(style.levels[0])} region"
    return scene


def _along(
    model: QuantileRegression, at: Any, view: View, center: Points | None, style: Style
) -> Scene:
    """Fit at places along the one covariate, and return the bands or the tube."""
    x = model.x
    if not isinstance(x, Covariates) or x.kinds not in [
        (kind,) for kind in ("real", "time", "duration", "S¹", "RP¹")
    ]:
        raise ValueError(
            "Bands and tubes run along one real, time or circular covariate, with kernel or "
            "nearest-neighbour weights. Otherwise choose the values to draw, with at=."
        )
    if isinstance(view, Ring):
        raise ValueError('A tube is made of flat slices. Use view="square", or kind="panels".')
    used = ~(x.missing | model.y.missing)
    bands, like = model.manifold.dim == 1, x.parts[0]
    values = _numbers(x[used].parts[0], like)
    axis = (
        Axis.around(angle_chart(like))
        if isinstance(like, Points)
        else Axis.over(values, x.names[0] + _UNITS.get(x.kinds[0], ""), 0)
    )
    if at is None:
        places = _places(values, axis, _SLICES["bands" if bands else "tube"], bands)
    else:
        places = np.unique(_numbers(Covariates.read(at, "at", x).parts[0], like))

    def fit_at(places: Floats) -> list[QuantileRegions | None]:
        sites: Any = places
        if x.kinds[0] in _UNITS:
            ticks = (places - 1970 * (x.kinds[0] == "time")) * _ticks(like)
            sites = ticks.astype(np.int64).astype(like.dtype)
        if isinstance(like, Points):
            sites = like.with_vectors(angle_chart(like).to_vectors(places[:, None]))
        return model.sweep(sites, far="omit" if at is None else "raise")

    fits = fit_at(places)
    if bands:
        refit, rows = fit_at if at is None else None, np.flatnonzero(used)
        return bands_scene(axis, places, fits, refit, values, model.y, rows, center, style)
    pairs = [(place, fit) for place, fit in zip(places, fits, strict=True) if fit is not None]
    return tube_scene(axis, pairs, view, style)


def _numbers(part: Floats | Points, like: Any) -> Floats:
    """Return a covariate's values, angles being in the units of the fit."""
    if isinstance(part, Points):
        return angle_chart(like).to_columns(part.vectors)[:, 0]
    if part.dtype.kind == "f":
        return part
    return part.astype(np.int64) / _ticks(part) + 1970 * (part.dtype.kind == "M")


def _ticks(part: Any) -> float:
    """Return the microseconds in the unit of an axis: a year for times, and a day for durations."""
    return _YEAR if part.dtype.kind == "M" else _DAY


def _places(values: Floats, axis: Axis, count: int, bands: bool) -> Floats:
    """Choose where to fit: round values for a tube, and for bands more where the data are."""
    distinct = np.unique(values)
    if len(distinct) <= count:
        return distinct
    if not bands and axis.angle:
        return axis.ticks(most=count + 1)[:-1]
    if not bands:
        unit = round_step((axis.high - axis.low) / (10 * count))
        step, middle = (
            round((axis.high - axis.low) / count / unit),
            round((axis.low + axis.high) / 2 / unit),
        )
        return np.array([unit * (middle + step * (k - count // 2)) for k in range(count)])
    shares = np.linspace(0, 1, count)
    even = axis.low + shares * (axis.high - axis.low)
    if axis.angle:
        return even[:-1]
    return np.union1d(even[::2], np.quantile(values, shares[1::2]))
