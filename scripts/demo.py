"""Run the README's study, and draw its picture to build/winds.png."""

from pathlib import Path

import matplotlib.pyplot as plt

import rmquantile as rq

winds = rq.datasets.winds().query("hour == 15 and time.dt.month in (1, 7)").dropna()
wind, month = rq.compass(winds.jfk_direction), winds.time.dt.month_name()
print(rq.describe(wind, month).round(2), rq.k_sample_test(wind, month, rng=0), sep="\n\n")

figure, (dial, rose) = plt.subplots(1, 2, figsize=(9.4, 4), layout="compressed")
rq.plot(wind, groups=month, ax=dial, legend=False).set_xlabel("direction")
with_speed = rq.product(wind, rq.real(winds.jfk_speed))
rq.plot(with_speed, groups=month, levels=0.5, fill=True, ax=rose).set_xlabel("with speed, in knots")

path = Path("build/winds.png")
path.parent.mkdir(exist_ok=True)
figure.savefig(path, dpi=130)
print(f"\nWrote {path}")
