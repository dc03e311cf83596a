"""An axis for each coordinate of some points."""

from dataclasses import replace

from ..._geometry import Angle, AxialCircle, Euler, LatLon, Points
from ..axis import Axis


def coordinate_axes(points: Points, center: Points | None = None, room: float = 0.04) -> list[Axis]:
    """Return the axes of the columns. Angles get one cycle, about `center` if it is given."""
    middles = None if center is None else points.with_vectors(center.vectors).columns[0]
    # These are the coordinates as answers have them, which is how they are drawn.
    columns = points.with_vectors(points.vectors).columns
    axes: list[Axis] = []
    for chart in points.charts:
        for k, name in enumerate(chart.names):
            middle = None if middles is None else middles[len(axes)]
            if isinstance(chart, Angle):
                axes.append(Axis.around(chart, middle))
            elif isinstance(chart, LatLon) and k == chart.order[1]:
                axes.append(Axis.around(degrees(name, chart.signed), middle))
            elif isinstance(chart, Euler) and k != 1:
                angle = replace(degrees(name, chart.signed[k // 2]), period=chart.period)
                axes.append(Axis.around(angle, middle))
            else:
                title = f"{name} (°)" if isinstance(chart, LatLon) else name
                axes.append(Axis.over(columns[:, len(axes)], title, room))
    return axes


def angle_chart(points: Points) -> Angle:
    """Return the angle of points on the circle; unit vectors get degrees."""
    chart = points.charts[0]
    if isinstance(chart, Angle):
        return chart
    return replace(degrees(", ".join(chart.names)), axial=chart.factor == AxialCircle())


def degrees(name: str = "", signed: bool = True) -> Angle:
    """Return the chart of an angle in degrees."""
    return Angle(names=(name,), period=360.0, signed=signed, steps=(0.0,), origins=(0.0,))
