"""Draws the speed-ups of a table that compare.py printed: `chart.py CHART.svg < TABLE.md`."""

import re
import sys

import matplotlib.pyplot as plt

rows = re.findall(r"^\| (\w+) \|.*?\| ([\d.]+)x \|", sys.stdin.read(), re.MULTILINE)
speedups, names = zip(*sorted((float(speedup), name) for name, speedup in rows), strict=True)
plt.rcParams["svg.fonttype"] = "none"
figure, axes = plt.subplots(figsize=(7, 0.8 + 0.24 * len(names)), layout="constrained")
axes.bar_label(
    axes.barh(names, [speedup - 1 for speedup in speedups], left=1), [f" {speedup:.1f}x" for speedup in speedups]
)
axes.set_xscale("log")
axes.set_xticks([1, 2, 3, 5, 10, 20], ["1x", "2x", "3x", "5x", "10x", "20x"])
axes.set(xlabel="Speed-up over the fastest other runtime", xlim=(0.7, 1.5 * speedups[-1]), ymargin=0.01)
figure.savefig(sys.argv[1], metadata={"Date": None, "Creator": None})
