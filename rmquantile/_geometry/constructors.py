"""The public ways to make points, each with the checks of its coordinates."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import Floats, Message, column_names, index_of, on_one_index, refuse_rows
from .charts import Angle, DecInc, LatLon, Number, StrikeDip, UnitVector, wrap
from .columns import (
    check_angles,
    check_unit_length,
    read_angles,
    read_column,
    read_flags,
    read_pair,
    read_rounding,
    read_table,
    stated_period,
    table_index,
)
from .descriptions import axis_names
from .manifold import Manifold
from .points import Points, check_points

# Sums of squares of larger numbers could overflow.
_LARGEST = 1e100


def circle(
    angles: ArrayLike,
    units: str | float | None = None,
    *,
    resolution: float | None = None,
    axial: bool = False,
) -> Points:
    """Make points on the circle.

    Answers come back from -half a turn to half a turn if any angle is negative, and from zero
    to a full turn if none is. For axes the ranges are half as long.

    Parameters
    ----------
    angles : array_like
        One column, within two turns of zero. Missing values are kept, for ``nan_policy``.
    units : {"degrees", "radians", "hours"} or float
        The unit, or the length of one turn, such as 365.25 for days. It must be given, unless
        the angles carry a unit of astropy or pint. Those are converted.
    resolution : float, optional
        The step to which the angles are rounded; 0 for none. By default it is read off them.
    axial : bool
        Whether the angles are those of undirected lines, so that a and a + half a turn are one.

    Examples
    --------
    >>> circle([23.5, 0.25, 25], units="hours").coordinates
    array([23.5 ,  0.25,  1.  ])
    >>> circle([175, 15, 185], units="degrees", axial=True).frechet_mean()
    <1 point on RP¹: angle = 5>
    """
    names = column_names(angles, ["angle"])
    period = stated_period(angles, units)
    table = read_column(read_angles(angles, "angles", period), "angles")[:, None]
    return _angles(table, names, period, axial, resolution).with_index(index_of(angles))


def torus(
    angle_columns: ArrayLike,
    units: str | float | None = None,
    *,
    resolution: ArrayLike | None = None,
    axial: bool | ArrayLike = False,
) -> Points:
    """Make points on a torus, with one circle for each column.

    Parameters
    ----------
    angle_columns : array_like
        An n × p table. A flat list is one point. For columns in different units, take the
        `product` of circles.
    units : {"degrees", "radians", "hours"} or float
        As for `circle`.
    resolution : float or array_like, optional
        As for `circle`; one step, or one for each column.
    axial : bool or sequence of bool
        As for `circle`; one for all columns, or one for each.

    Examples
    --------
    >>> torus([[-60, 140], [-65, -40]], units="degrees")
    <2 points on T²: angle1, angle2>
    """
    if labels := getattr(angle_columns, "colnames", None):  # astropy has a unit for each column
        from pandas import DataFrame

        given: Any = angle_columns
        units, *_ = (stated_period(given[label], units) for label in labels)
        angle_columns = DataFrame(
            {label: read_column(read_angles(given[label], label, units), label) for label in labels}
        )
    period = stated_period(angle_columns, units)
    table = read_table(read_angles(angle_columns, "angle_columns", period), "angle_columns")
    Manifold((1,) * table.shape[1])  # refuses a transposed table before any work on it
    names = column_names(angle_columns, [f"angle{k + 1}" for k in range(table.shape[1])])
    return _angles(table, names, period, axial, resolution).with_index(table_index(angle_columns))


def sphere(
    unit_vectors: ArrayLike, *, resolution: ArrayLike | None = None, axial: bool = False
) -> Points:
    """Make points on the sphere S^p from Cartesian coordinates.

    Parameters
    ----------
    unit_vectors : array_like
        An n × (p + 1) table. A flat list is one point. Rows may miss unit length by what
        rounding to two places explains, and are scaled to it.
    resolution : float or array_like, optional
        As for `torus`.
    axial : bool
        Whether the vectors stand for undirected lines, so that v and −v are one. Answers then have
        a positive last coordinate.

    Examples
    --------
    >>> sphere([[0, 0, 1], [0.577, 0.577, 0.577]])
    <2 points on S²: x, y, z>
    """
    table = read_table(unit_vectors, "unit_vectors")
    width = table.shape[1]
    if width < 2:
        raise ValueError(
            Message("unit_vectors needs at least two columns. For angles, use circle().")
        )
    Manifold((width - 1,))  # refuses a transposed table before any work on it
    advice = Message(
        "If only the direction matters, divide each row by its length. For angles, use latlon(), "
        "decinc() or torus()."
    )
    check_unit_length(table, "unit_vectors", advice)
    (axial,) = read_flags(axial, "axial")
    names = column_names(unit_vectors, axis_names(width))
    chart = UnitVector(names=names, axial=axial, **read_rounding(table, None, resolution))
    return Points.from_parts([chart], [table], table_index(unit_vectors))


def latlon(lat: ArrayLike, lon: ArrayLike, *, resolution: ArrayLike | None = None) -> Points:
    """Make points on the sphere from latitude and longitude.

    Parameters
    ----------
    lat, lon : array_like
        Degrees north, from -90 to 90, and degrees east, within two turns of zero.
    resolution : float or array_like, optional
        As for `torus`.

    Examples
    --------
    >>> latlon([0, 90], [90, 0]).vectors.round(6)
    array([[0., 1., 0.],
           [0., 0., 1.]])
    """
    return _two_angles(LatLon, {"lat": lat, "lon": lon}, False, resolution)


def decinc(
    dec: ArrayLike, inc: ArrayLike, *, resolution: ArrayLike | None = None, axial: bool = False
) -> Points:
    """Make points on the sphere from declination and inclination.

    The vectors' axes are north, east and down.

    Parameters
    ----------
    dec, inc : array_like
        Degrees clockwise from north, and degrees below the horizontal, from -90 to 90.
    resolution : float or array_like, optional
        As for `torus`.
    axial : bool
        Whether they are the trend and plunge of undirected lines. Answers are then in the lower
        hemisphere.

    Examples
    --------
    >>> decinc(90, 30).vectors.round(3)
    array([[0.   , 0.866, 0.5  ]])
    """
    return _two_angles(DecInc, {"dec": dec, "inc": inc}, axial, resolution)


def planes(strike: ArrayLike, dip: ArrayLike, *, resolution: ArrayLike | None = None) -> Points:
    """Make planes from strike and dip. The points are their poles, as axes.

    They lie in the space of ``decinc(trend, plunge, axial=True)``, and answers come back as
    strike and dip.

    Parameters
    ----------
    strike : array_like
        Degrees clockwise from north, by the right-hand rule: the plane dips to the right of it.
        From a dip direction, subtract 90.
    dip : array_like
        Degrees below the horizontal, from 0 to 90.
    resolution : float or array_like, optional
        As for `torus`.

    Examples
    --------
    >>> planes([40, 220], [80, 86]).frechet_mean()
    <1 point on RP²: strike = 40, dip = 87>
    """
    given = {"strike": strike, "dip": dip}
    dips = read_pair(given)[0][:, 1]
    refuse_rows(
        (dips < 0) | (dips > 90 + 1e-9),
        "dip is negative or beyond 90° in {rows}. Are the two columns swapped (the order is "
        "strike, dip), or is it a code for a missing value? An overturned plane is the one with "
        "strike + 180 and 180 − dip.",
    )
    return _two_angles(StrikeDip, given, True, resolution)


def real(values: ArrayLike, *, resolution: float | None = None) -> Points:
    """Make a real factor, such as a speed, to join to directions with `product`.

    Ranks, regions and tests scale it by the data, so its unit and origin do not matter.
    `transport` takes it as it is, with one unit counting as much as one radian.

    Parameters
    ----------
    values : array_like
        One column. Missing values are kept, for ``nan_policy``.
    resolution : float, optional
        The step to which the values are rounded; 0 for none. By default it is read off them.

    Examples
    --------
    >>> product(circle([350, 20], units="degrees"), real([4.5, 12.0]))
    <2 points on S¹ × R: angle, value>
    """
    table = read_column(values, "values")[:, None]
    refuse_rows(
        np.abs(table) > _LARGEST,
        f"values is beyond ±{_LARGEST:g} in {{rows}}. Is it a code for a missing value?",
    )
    names = column_names(values, ["value"])
    chart = Number(names=names, **read_rounding(table, np.inf, resolution))
    return Points.from_parts([chart], [table], index_of(values))


def product(*factors: Points) -> Points:
    """Join sets of points, row by row, into points on the product of their spaces.

    Parameters
    ----------
    *factors : Points
        Sets with the same number of rows. A name that repeats gets its factor's number.

    Examples
    --------
    >>> product(latlon([10, 20], [0, 5]), circle([6, 18], units="hours"))
    <2 points on S² × S¹: lat, lon, angle>
    """
    if not factors:
        raise TypeError(Message("product() needs at least one set of points."))
    lengths = [len(check_points(factor, "Each factor")) for factor in factors]
    if len(set(lengths)) > 1:
        raise ValueError(f"The factors must have the same number of rows, but have {lengths}.")
    parts, index = on_one_index({f"Factor {k}": factor for k, factor in enumerate(factors, 1)})
    taken = Counter(name for factor in factors for name in factor.names)
    charts = [
        replace(chart, names=tuple(f"{n}_{k}" if taken[n] > 1 else n for n in chart.names))
        for k, chart in enumerate((chart for factor in factors for chart in factor.charts), 1)
    ]
    vectors = np.hstack([factor.vectors for factor in parts])
    joined = Points(charts, vectors, np.hstack([factor.columns for factor in parts]), index)
    return joined.labelled_like(factors[0]) if factors[0].row_labels is not None else joined


def _angles(
    table: Floats, names: tuple[str, ...], period: float, axial: Any, resolution: Any
) -> Points:
    axes = read_flags(axial, "axial", len(names))
    signed = [check_angles(column, n, period) for column, n in zip(table.T, names, strict=True)]
    rounding = read_rounding(table, period / np.add(axes, 1), resolution)
    charts = [
        Angle(
            names=(name,), period=period, signed=signed[k], axial=axes[k], **_of_column(rounding, k)
        )
        for k, name in enumerate(names)
    ]
    parts = [wrap(table[:, [k]], chart.cycle, chart.signed) for k, chart in enumerate(charts)]
    return Points.from_parts(charts, parts)


def _of_column(rounding: dict[str, Any], k: int) -> dict[str, Any]:
    return {key: (own[k],) if isinstance(own, tuple) else own for key, own in rounding.items()}


def _two_angles(kind: type[LatLon], given: dict[str, Any], axial: Any, resolution: Any) -> Points:
    labels, (table, index), (up, around) = list(given), read_pair(given), kind.order
    (axial,) = read_flags(axial, "axial")
    refuse_rows(
        np.abs(table[:, up]) > 90 + 1e-9,
        f"{labels[up]} is beyond ±90° in {{rows}}. Are the two columns swapped (the order is "
        f"{labels[0]}, {labels[1]}), or is it a code for a missing value?",
    )
    signed = check_angles(table[:, around], labels[around], 360.0)
    if axial:
        table[:, around] += 180 * (table[:, up] < 0)
        table[:, up] = np.abs(table[:, up])
    defaults = ("trend", "plunge") if axial and kind is DecInc else labels
    names = tuple(
        column_names(v, [name])[0] for name, v in zip(defaults, given.values(), strict=True)
    )
    chart = kind(names=names, signed=signed, axial=axial, **read_rounding(table, 360.0, resolution))
    table[:, around] = wrap(table[:, around], 360.0, signed)
    return Points.from_parts([chart], [table], index)
