"""Fréchet means (2.11) of unit vectors, and the median of the circle."""

from typing import NamedTuple

import numpy as np

from ..._base import Floats
from .factor import length, unit

_CANDIDATES = 64
_STARTS = 6
# The cost of axes has a ridge at right angles to every row, and so more local minima.
_AXIAL_STARTS = 16
_BATCH = 1 << 18
# A smaller curvature would send Newton's step round the sphere.
_FLATTEST = 1e-3
# With more rows, or entries of the Hessian, local minima differ too little to pay for the search.
_MANY_AXES = 5000
# A gap is between modes if it is this many times as wide as the rest of the central 80%.
_GAP = 2


def circle_mean(vectors: Floats, shares: Floats) -> Floats:
    """Cut the circle open after each point in turn, and keep the cut of least variance."""
    angles = np.arctan2(vectors[:, 1], vectors[:, 0])
    order = np.argsort(angles)
    angles, shares = angles[order], shares[order]
    turn = 2 * np.pi
    means = shares @ angles + turn * np.cumsum(shares)
    squares = np.cumsum(shares * turn * (2 * angles + turn))
    mean = means[np.argmin(squares - means**2)]
    return np.array([np.cos(mean), np.sin(mean)])


def sphere_mean(vectors: Floats, shares: Floats) -> Floats:
    """Descend from the mean direction, and from other starts unless that is provably best.

    arccos(t)² is convex in t = ⟨m, y⟩, so the cost lies above its tangent plane in the ambient
    space. At a stationary m that gives cost(x) ≥ cost(m) + λ(1 − ⟨x, m⟩), with λ the mean of
    d · cot d. Hence λ ≥ 0 proves that m is the global minimum.
    """
    total = shares @ vectors
    starts = (unit(total) if length(total) > 0 else np.eye(len(total))[0])[None]
    if _expand(vectors, shares, starts, False).bend[0] >= 0:
        starts, there = _descend(vectors, shares, starts, False)
        if there.bend[0] >= 0:
            return starts[0]
    starts = np.vstack([starts, *_promising_starts(vectors, shares, starts[0], False)])
    return _best_descent(vectors, shares, starts, False)


def axial_mean(vectors: Floats, shares: Floats) -> Floats:
    """Descend from the principal axis, and from other starts unless the axes lie within 45° of it.

    Within that radius the cost is convex, and no other choice of the rows' signs is better.
    """
    if 1 < len(vectors) < vectors.shape[1]:
        # The mean lies in the span of the rows, where Newton's steps are cheaper.
        basis, rows = np.linalg.qr(vectors.T)
        return basis @ axial_mean(rows.T, shares)
    axis = np.linalg.eigh((vectors.T * shares) @ vectors)[1][:, -1]
    starts = [axis]
    if np.abs(vectors @ axis).min() < 0.5**0.5:
        others = _promising_starts(vectors, shares, axis, True)
        cheap = max(len(vectors), len(axis) ** 2) <= _MANY_AXES
        starts = starts + others if cheap else others[:1]
    return _best_descent(vectors, shares, np.array(starts), True)


def _best_descent(vectors: Floats, shares: Floats, starts: Floats, axial: bool) -> Floats:
    batches = np.split(starts, range(0, len(starts), 1 + _BATCH // vectors.size)[1:])
    ends = [_descend(vectors, shares, batch, axial) for batch in batches]
    costs = np.concatenate([there.cost for _, there in ends])
    # Of means that are equally good, rounding error must not choose.
    return np.vstack([points for points, _ in ends])[np.argmax(costs <= costs.min() + 1e-14)]


def _cosines(a: Floats, b: Floats, axial: bool) -> Floats:
    return np.abs(a @ b.T) if axial else a @ b.T


class _Expansion(NamedTuple):
    """The cost, λ and Newton's step at each of several points."""

    cost: Floats
    bend: Floats
    step: Floats


def _expand(vectors: Floats, shares: Floats, points: Floats, axial: bool) -> _Expansion:
    cosines = (points @ vectors.T).clip(-1 + 1e-15, 1 - 1e-15)
    # An axis pulls with its nearer end.
    pulls = np.copysign(shares, cosines) if axial else shares
    cosines = np.abs(cosines) if axial else cosines
    distances, squares = np.arccos(cosines), (1 - cosines) * (1 + cosines)
    stretch = distances / np.sqrt(squares)
    bend = (stretch * cosines) @ shares
    identity = np.eye(points.shape[1])
    tangent = identity - points[:, :, None] * points[:, None, :]
    downhill = tangent @ ((stretch * pulls) @ vectors)[:, :, None]
    radial = (vectors.T * (shares * (1 - stretch * cosines) / squares)[:, None]) @ vectors
    hessian = tangent @ radial @ tangent + bend[:, None, None] * tangent + identity - tangent
    if bend.min() >= _FLATTEST:
        # Every curvature lies between λ and 1.
        step = np.linalg.solve(hessian, downhill)
    else:
        # Taking the curvatures' sizes turns a step towards a saddle into one away from it.
        curvatures, axes = np.linalg.eigh(hessian)
        step = axes @ (axes.mT @ downhill / np.abs(curvatures).clip(_FLATTEST, 1)[:, :, None])
    step /= np.linalg.norm(step, axis=1, keepdims=True).clip(min=1)
    return _Expansion(distances**2 @ shares / 2, bend, step[:, :, 0])


def _descend(
    vectors: Floats, shares: Floats, points: Floats, axial: bool
) -> tuple[Floats, _Expansion]:
    """Run Newton's method from each point to a local minimum, shortening steps that go uphill."""
    points, here = points.copy(), _expand(vectors, shares, points, axial)
    for _ in range(200):
        moving = np.flatnonzero(np.abs(here.step).max(axis=1) > 1e-12)
        if len(moving) == 0:
            break
        trials = points[moving] + here.step[moving]
        trials /= np.linalg.norm(trials, axis=1, keepdims=True)
        there = _expand(vectors, shares, trials, axial)
        better = there.cost <= here.cost[moving] + 1e-14
        here.step[moving] /= 4
        for old, new in zip((points, *here), (trials, *there), strict=True):
            old[moving[better]] = new[better]
    points += here.step
    return points / np.linalg.norm(points, axis=1, keepdims=True), here


def _promising_starts(
    vectors: Floats, shares: Floats, direction: Floats, axial: bool
) -> list[Floats]:
    """Pick cheap, separated candidates. All come from the data, and so turn with them."""
    order = np.argsort(_cosines(vectors, direction, axial))
    picks = vectors[order[np.linspace(0, len(order) - 1, min(_CANDIDATES, len(order)), dtype=int)]]
    axes = np.linalg.eigh((vectors.T * shares) @ vectors)[1].T
    candidates = np.vstack([picks, axes] if axial else [picks, axes, -picks, -axes])
    values = np.zeros(len(candidates))
    for block in range(0, len(vectors), 4096):
        rows = slice(block, block + 4096)
        cosines = _cosines(candidates, vectors[rows], axial).clip(-1, 1)
        values += np.arccos(cosines) ** 2 @ shares[rows]
    candidates = candidates[np.argsort(values)]
    starts: list[Floats] = []
    while len(candidates) and len(starts) < (_AXIAL_STARTS if axial else _STARTS):
        starts.append(candidates[0])
        candidates = candidates[_cosines(candidates, candidates[0], axial) < np.cos(0.2)]
    return starts


def circular_median(vectors: Floats, shares: Floats) -> Floats:
    """Return the point of the circle of least mean distance.

    Where all between two rows are such points, it is their middle, unless that is empty space
    between two modes. Then it is the row of the tighter mode.
    """
    angles = np.arctan2(vectors[:, 1], vectors[:, 0])
    order = np.argsort(angles)
    angles, shares, n = angles[order], shares[order], len(angles)
    unrolled = np.concatenate([angles - 2 * np.pi, angles, angles + 2 * np.pi])
    mass, moment = (np.append(0, np.cumsum(np.tile(shares, 3) * v)) for v in (1, unrolled))
    # Around each row, n rows in a row make one turn. Those before it count with a minus sign.
    low, here = np.searchsorted(unrolled, angles - np.pi), np.arange(n, 2 * n)
    signed_mass, signed_moment = (s[low] + s[low + n] - 2 * s[here] for s in (mass, moment))
    distances = signed_moment - angles * signed_mass
    best = np.argmax(distances <= distances.min() + 1e-13)
    half = mass[low[best]] + shares.sum() * (0.5 + np.array([-0.4, -1e-10, 1e-10, 0.4]))
    before, first, last, after = unrolled[np.searchsorted(mass, half) - 1]
    median = (first + last) / 2
    if last - first > _GAP * max(first - before + after - last, 1e-12) and n > 4:
        median = first if first - before <= after - last else last
    return np.array([np.cos(median), np.sin(median)])
