"""The constructor of rotations, with the checks of each of their forms."""

from typing import Any

import numpy as np

from .._base import Floats, Message, as_numbers, column_names, refuse_rows
from .columns import (
    ROUNDING_ERROR,
    check_angles,
    check_unit_length,
    read_angles,
    read_flags,
    read_period,
    read_rounding,
    read_table,
    stated_period,
    table_index,
)
from .points import Points
from .rotation_charts import Euler, Matrix, Quaternion, RotationObject

_FORMS = Message(
    "Rotations are a SciPy Rotation, n × 3 × 3 matrices, n × 4 quaternions with scalar_first=, or "
    "n × 3 Euler angles with euler= and units=."
)


def rotations(
    values: Any,
    *,
    scalar_first: bool | None = None,
    euler: str | None = None,
    units: str | float | None = None,
    resolution: Any = None,
) -> Points:
    """Make rotations of three-dimensional space.

    The distance between two is the angle of the rotation from one to the other. Answers come back
    in the form that the data came in. Orientations that a crystal's symmetry makes equivalent
    count as different.

    Parameters
    ----------
    values : scipy.spatial.transform.Rotation or array_like
        A ``Rotation``, n × 3 × 3 matrices, n × 4 unit quaternions, or n × 3 Euler angles.
        Matrices and quaternions may be off by what rounding to two places explains.
    scalar_first : bool
        For quaternions: whether their order is (w, x, y, z) or (x, y, z, w). It must be given.
    euler : str
        For Euler angles: their axes, as SciPy names them. Capitals, as in Bunge's "ZXZ", are axes
        that turn with the body, and small letters are fixed axes. It must be given.
    units : {"degrees", "radians"} or float
        For Euler angles, as for `circle`. It must be given.
    resolution : float or array_like, optional
        As for `torus`.

    Examples
    --------
    >>> rotations([[350, 40, 10], [10, 40, 10]], euler="ZXZ", units="degrees").frechet_mean()
    <1 point on SO(3): angle1 = 0, angle2 = 40, angle3 = 10>
    >>> rotations([[1, 0, 0, 0], [-1, 0, 0, 0]], scalar_first=True).vectors
    array([[0., 0., 0., 1.],
           [0., 0., 0., 1.]])
    """
    from scipy.spatial.transform import Rotation

    as_euler = euler is not None or units is not None
    if as_euler + (scalar_first is not None) + isinstance(values, Rotation) > 1:
        raise TypeError("The arguments belong to different forms. " + _FORMS)
    if isinstance(values, Rotation):
        table = read_table(values.as_quat(), "values")
        rounding = read_rounding(table, None, 0 if resolution is None else resolution)
        return Points.from_parts([RotationObject(names=tuple("xyzw"), **rounding)], [table])
    if euler is not None:
        units = stated_period(values, units)
        values = read_angles(values, "values", units)
    array = as_numbers(values, "values")
    if array.ndim <= 3 and array.shape[-2:] == (3, 3) and not as_euler and scalar_first is None:
        return _matrices(array.reshape(-1, 3, 3), resolution)
    if array.ndim <= 2 and array.shape[-1] == 4 and not as_euler:
        return _quaternions(values, np.atleast_2d(array), scalar_first, resolution)
    if array.ndim <= 2 and array.shape[-1] == 3 and scalar_first is None:
        return _euler_angles(values, np.atleast_2d(array), euler, units, resolution)
    raise ValueError(f"values has the shape {array.shape}. " + _FORMS)


def _matrices(matrices: Floats, resolution: Any) -> Points:
    # An entry of MᵀM moves by twice the rounding error times the sum of a column, at most √3.
    errors = np.abs(matrices.mT @ matrices - np.eye(3))
    refuse_rows(
        errors > 4 * ROUNDING_ERROR,
        Message(
            "The matrix is not orthogonal in {rows}, beyond what rounding to two places explains. "
            "Euler angles need euler= and units=."
        ),
    )
    refuse_rows(
        np.linalg.det(np.nan_to_num(matrices)) * ~np.isnan(errors).any(axis=(1, 2)) < 0,
        "The matrix is a reflection in {rows}: its determinant is −1. Is one of its axes reversed, "
        "or are two swapped?",
    )
    table = matrices.reshape(-1, 9)
    names = tuple(f"r{i}{j}" for i in "123" for j in "123")
    return Points.from_parts(
        [Matrix(names=names, **read_rounding(table, None, resolution))], [table]
    )


def _quaternions(values: Any, table: Floats, scalar_first: Any, resolution: Any) -> Points:
    if scalar_first is None:
        raise TypeError(
            Message(
                "Quaternions need scalar_first, and there is no default. Pass scalar_first=True "
                "for the order (w, x, y, z), or scalar_first=False for (x, y, z, w)."
            )
        )
    (first,) = read_flags(scalar_first, "scalar_first")
    check_unit_length(table, "The quaternion", "If that is as meant, divide each by its length.")
    names = column_names(values, list("wxyz" if first else "xyzw"))
    ends = [name.lower().removeprefix("q").strip("_") for name in names]
    if ends == list("xyzw" if first else "wxyz"):
        raise ValueError(
            Message(
                "The columns are ({names}), which contradicts scalar_first={first!r}.",
                names=", ".join(names),
                first=first,
            )
        )
    chart = Quaternion(names=names, scalar_first=first, **read_rounding(table, None, resolution))
    return Points.from_parts([chart], [table], table_index(values))


def _euler_angles(values: Any, table: Floats, euler: Any, units: Any, resolution: Any) -> Points:
    if euler is None:
        raise TypeError(
            Message(
                "Euler angles need their sequence of axes, and there is no default. Pass, say, "
                'euler="ZXZ" for axes that turn with the body, or euler="xyz" for fixed ones.'
            )
        )
    period, names = read_period(units), column_names(values, ["angle1", "angle2", "angle3"])
    signed = [check_angles(column, n, period) for column, n in zip(table.T, names, strict=True)]
    rounding = read_rounding(table, period, resolution)
    chart = Euler(names=names, sequence=euler, period=period, signed=tuple(signed[::2]), **rounding)
    return Points.from_parts([chart], [table], table_index(values))
