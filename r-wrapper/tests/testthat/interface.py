"""Print each public function and method as: R name, then its parameters and their defaults."""

import inspect
import re

import rmquantile as rq
from rmquantile import datasets, distributions

# In R, these are only ever returned.
RESULTS = {"Manifold", "Points", "Transport", "Distribution", "RegressionModel"}
# These have R's own generics.
GENERICS = {"summary", "to_frame", "plot"}
DEFAULTS = {None: "NULL", True: "TRUE", False: "FALSE"}


def show(name, function, skip=0):
    words = [name]
    for parameter in list(inspect.signature(function).parameters.values())[skip:]:
        default = parameter.default
        if parameter.kind is parameter.VAR_POSITIONAL:
            words.append("...")
        elif parameter.kind is parameter.VAR_KEYWORD:
            words.append("**")
        elif default is parameter.empty:
            words.append(parameter.name)
        elif default is None or isinstance(default, bool):
            words.append(f"{parameter.name}={DEFAULTS[default]}")
        else:
            text = f'"{default}"' if isinstance(default, str) else f"{default:g}"
            words.append(f"{parameter.name}={text}")
    print(*words)


def snake(name):
    return re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()


for module in (rq, distributions, datasets):
    for name in module.__all__:
        value = getattr(module, name)
        makes_a_model = module is distributions and name not in RESULTS | {"FitError"}
        if (inspect.isfunction(value) and name not in GENERICS) or makes_a_model:
            show(f"rmq_{snake(name)}", value)
        if inspect.isclass(value) and name not in {"Manifold", "Points", "RowError"}:
            for method, function in vars(value).items():
                if (name, method) == ("Center", "calibrate"):  # it only refuses
                    continue
                function = getattr(function, "__func__", function)
                if inspect.isfunction(function) and method[0] != "_" and method not in GENERICS:
                    show(f"rmq_{method}.rmq_{snake(name)}", function, skip=1)

show("rmq_repeat.rmq_points", rq.Points.repeat, skip=1)
show("rmq_frechet_mean.rmq_points", rq.Points.frechet_mean, skip=1)
show("rmq_antipodes.rmq_points", rq.Points.antipodes, skip=1)
