"""Samples of named shapes, simulated or real, and the grid that `quantiles` would send them to."""

import numpy as np
import pandas as pd

import rmquantile as rq
from rmquantile._geometry import Line, Projective, Rotations
from rmquantile._ranking import Layout, find_frame, make_grid

SPACES = {"S¹": (1,), "S²": (2,), "T²": (1, 1), "S⁴": (4,), "S⁵": (5,), "T⁶": (1,) * 6}
SPACES |= {"S²⁰": (20,), "T²⁰": (1,) * 20}
SPACES |= {"RP²": (Projective(2),), "S¹ × R": (1, Line()), "SO(3)": (Rotations(),)}

# name: (file, columns). Two columns that start with a latitude are a sphere, the rest a torus.
FILES = {
    "comets": ("comets", ["peri_deg", "node_deg"]),
    "proteins": ("protein_top8000_phipsi", ["phi_deg", "psi_deg"]),
    "arginines": (
        "protein_top8000_arg_t6",
        [f"{a}_deg" for a in ["phi", "psi", "chi1", "chi2", "chi3", "chi4"]],
    ),
    "winds": ("wind_nyc_2013", ["jfk_dir_deg", "lga_dir_deg"]),
    "earthquakes": ("earthquakes", ["lat_deg", "lon_deg"]),
    "sunspots": ("sunspot_births", ["lat_deg", "lon_deg"]),
    "craters": ("craters_rhea", ["lat_deg", "lon_deg"]),
}

# The time of some shapes varies by a third from one sample to the next, so they are drawn again.
SEEDS = range(2027, 2032)


def simulated(shape, space, n, seed=SEEDS[0]):
    """Draw "uniform", "one mode", "two modes", "five modes", "ridge", "needle", "ties"."""
    manifold, rng = rq.Manifold(SPACES[space]), np.random.default_rng(seed)
    anchors = manifold.uniform(5, rng)
    if count := {"two modes": 2, "five modes": 5}.get(shape):
        mode = rng.integers(count, size=n)
        centers, spread = anchors[mode], np.geomspace(0.04, 0.4, count)[mode, None]
    elif shape == "ridge":
        along = rng.uniform(-1, 1, (n, 1)) * manifold.log(anchors[0], anchors[1])
        centers, spread = manifold.exp(anchors[0], along), 0.03
    else:
        centers = anchors[0]
        spread = {"uniform": 0, "one mode": 0.3, "needle": 1e-4, "ties": 0.5}[shape]
    vectors = centers + spread * rng.standard_normal((n, manifold.width))
    vectors = manifold.uniform(n, rng) if shape == "uniform" else vectors
    vectors = vectors[rng.integers(n // 20 + 2, size=n)] if shape == "ties" else vectors
    return rq.Points.on(manifold, manifold.normalize(vectors))


def real(name, folder, n=None):
    """Read a real data set, or n of its rows at random."""
    if name == "hippocampus":
        spokes = pd.read_csv(folder / "hippocampus_spokes.csv").groupby("spoke")
        return rq.product(*(rq.latlon(spoke.lat, spoke.lon) for _, spoke in spokes))[:n]
    file, columns = FILES[name]
    table = pd.read_csv(folder / f"{file}.csv")[columns].dropna().sample(frac=1, random_state=0)[:n]
    if columns[0] == "lat_deg":
        return rq.latlon(table.lat_deg, table.lon_deg)
    return rq.torus(table, units="degrees")


def uneven(n):
    """Return weights like a kernel's, which have no common unit."""
    return np.exp(-np.random.default_rng(0).random(n))


def grid_for(y, n=None):
    """Return the grid of caps around the sample's mean."""
    grid, frame = (
        make_grid(Layout.of(y.manifold, "caps"), n or len(y)),
        find_frame(y.manifold, y.vectors),
    )
    # The simulated real factors have the spread of their directions, and need no scale.
    return y.with_vectors(frame.turn_back(grid.vectors) + frame.origin)
