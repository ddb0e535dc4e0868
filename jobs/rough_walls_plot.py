"""Sums up and plots the CSV files of rough_walls.py. Errors are standard errors over the seeds."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt  # type: ignore[import-not-found, unused-ignore]
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
LAYERS = 10
FIRST_LAYER = 27  # the droplets next to the wall have their centres below this


def by_wall_and_seed(folder: Path, name: str) -> Array:
    """A table with the axes period, seed and row. The flat wall is first, and the roughest last."""
    rows: Array = np.genfromtxt(folder / f"{name}.csv", delimiter=",", names=True)
    seeds, counts = np.unique(rows["seed"], return_counts=True)
    rows = rows[np.isin(rows["seed"], seeds[counts == counts.max()])]  # the job may have been cut
    density = np.divide(1, rows["period"], out=np.zeros(len(rows)), where=rows["period"] > 0)
    ordered: Array = rows[np.lexsort((rows["seed"], density))]
    return ordered.reshape(len(set(density)), len(set(rows["seed"])), -1)


def mean_and_error(values: Array) -> tuple[Array, Array]:
    seeds = values.shape[1]
    return values.mean(1), values.std(1, ddof=1) / np.sqrt(seeds)


def pooled(table: Array, column: str, weight: str, edges: Array) -> Array:
    """Weighted means of a profile between the edges."""
    y = table["y"][0, 0, :, None]
    inside = (y >= edges[:-1]) & (y < edges[1:])
    means: Array = np.nan_to_num(table[column] * table[weight]) @ inside / (table[weight] @ inside)
    return means


def draw_profiles(axes: Any, gamma: Array, velocity: Array, width: float) -> None:
    """Droplets flow in layers, and links break between them. Finer bins show only that."""
    layers = np.linspace(5, width - 5, LAYERS + 1) - 0.5
    gaps = (layers[1:] + layers[:-1]) / 2
    for axis, table, column, weight, edges, scale in (
        (axes[0], gamma, "gamma", "area", np.r_[-0.5, gaps[1:-1], width - 0.5], 1e9),
        (axes[1], velocity, "vx", "samples", layers, 1e3),
    ):
        means, errors = mean_and_error(scale * pooled(table, column, weight, edges))
        places = pooled(table, "y", weight, edges).mean(1)
        for wall, period in enumerate(table["period"][:, 0, 0]):
            label = f"λ = {period:g}" if period else "flat"
            axis.errorbar(places[wall], means[wall], errors[wall], fmt=".-", label=label)
        axis.set_xlabel("y (sites); the posts are at y < 12")
    axes[0].set_ylabel("Γ (lost links in 10⁹ sites × steps)")
    axes[1].set_ylabel("velocity (10⁻³ sites a step)")
    axes[0].legend()


def draw_gain(axis: Any, periods: Array, values: Array, name: str, style: str = "ko") -> None:
    """Draws the gain over the flat wall against 1/λ, and prints the values."""
    mean, error = mean_and_error(values)
    gain, gain_error = mean_and_error(values - values[0])  # a seed gives each wall one packing
    density = np.r_[0, 1e3 / periods[1:]]
    axis.errorbar(density, gain, gain_error, fmt=style, capsize=3, markersize=4, label=name)
    axis.set_xlabel("1000 / λ (sites⁻¹)")
    axis.legend()
    print(name)
    for wall, period in enumerate(periods):
        change = f", gain {gain[wall]:.3f} ± {gain_error[wall]:.3f}" if wall else ""
        print(f"  period {period:3g}: {mean[wall]:.3f} ± {error[wall]:.3f}{change}")


def plot(folder: Path, width: float) -> None:
    gamma, velocity, slip = (by_wall_and_seed(folder, n) for n in ("gamma", "velocity", "slip"))
    periods, y = gamma["period"][:, 0, 0], gamma["y"][0, 0]
    figure, (profiles, (rates, slips)) = plt.subplots(2, 2, figsize=(9, 6.5), layout="constrained")
    draw_profiles(profiles, gamma, velocity, width)

    events = 1e6 * gamma["gamma"] * (y[1] - y[0])
    draw_gain(rates, periods, events[..., y < width / 2].sum(-1), "half with the posts", "ko-")
    draw_gain(rates, periods, events[..., y > width / 2].sum(-1), "other half", "C7s:")
    rates.set_ylabel("∫Γ dy, less the flat wall's (10⁻⁶ / site / step)")

    first_layer = pooled(velocity, "vx", "samples", np.array([-0.5, FIRST_LAYER]))[..., 0]
    draw_gain(slips, periods, 1e3 * first_layer, "first layer of droplets", "ko-")
    draw_gain(slips, periods, 1e3 * slip["slip"][..., 0], "parabola, at the wall", "C7s:")
    slips.set_ylabel("slip, less the flat wall's (10⁻³ sites / step)")
    figure.savefig(folder / "rough_walls.png", dpi=90)
