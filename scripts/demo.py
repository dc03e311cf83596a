"""Fit the comets, print the summary, and draw the quantile regions to build/comets.png."""

from pathlib import Path

import matplotlib.pyplot as plt

import rmquantile as rq

comets = rq.torus(rq.datasets.comets()[["perihelion", "node"]], units="degrees")
q = rq.quantiles(comets)
print(q.summary())

figure, (square, ring) = plt.subplots(1, 2, figsize=(9.6, 4.1), layout="compressed")
q.plot(ax=square, center="median", fill=True, legend=False)
q.plot(ax=ring, view="ring", fill=True)

path = Path("build/comets.png")
path.parent.mkdir(exist_ok=True)
figure.savefig(path, dpi=110)
print(f"\nWrote {path}")
