"""A study from a file to a table, as pandas would have it. test-study.R does it with dplyr.

study.csv holds every 173rd hour of the example winds, with calms coded as 0.
"""

import sys

import pandas as pd

import rmquantile as rq

winds = pd.read_csv(sys.argv[1])
winds["direction"] = winds.direction.mask(winds.direction == 0)
winds = winds.dropna(subset="direction")
wind = rq.compass(winds.direction)

ranks = [rq.quantiles(wind[winds.station == s], rng=1).to_frame() for s in winds.station.unique()]
winds["level"] = pd.concat(ranks).level


def tests(part):
    wind = rq.compass(part.direction)
    return pd.Series(
        {
            "p_uniform": rq.uniformity_test(wind, rng=1).pvalue,
            "p_season": rq.independence_test(wind, rq.time_of_year(part.time), rng=1).pvalue,
            "p_hour": rq.independence_test(wind, rq.time_of_day(part.time), rng=1).pvalue,
            "central_speed": part.speed[part.level <= 0.5].mean(),
        }
    )


table = rq.describe(wind, winds.station)[["n", "mean", "median"]]
table = table.join(winds.groupby("station")[winds.columns].apply(tests))
table["p_stations"] = rq.k_sample_test(wind, winds.station, rng=1).pvalue
print(table.to_csv(), end="")
