"""The wide-deep workload in PyTorch: the same model, initial weights, synthetic data and result line."""

import argparse
import json
import math
import sys
import time

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

ROWS, SCORED_ROWS, VALUES_PER_CATEGORY = 32768, 4096, 16
CATEGORIES, NUMBERS = 8, 6
BUCKETS, CROSS_BUCKETS, EMBEDDING = 256, 1024, 16
WIDTHS = [CATEGORIES * EMBEDDING + NUMBERS, 512, 256, 128, 1]
CATEGORY_STREAM, EFFECT_STREAM, NUMBER_STREAM = 100, 101, 102
LEARNING_RATE, LOSS_CEILING = 0.002, 0.25


def seeded_bits(stream: int, *shape: int) -> np.ndarray:
    """The first values of a stream of ../common/seeded.h."""
    bits = (np.arange(math.prod(shape), dtype=np.uint64) + ((stream << 32) + 1)) * 0x9E3779B97F4A7C15
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
    return (bits ^ bits >> 31).reshape(shape)


def seeded_uniform(stream: int, *shape: int) -> torch.Tensor:
    return torch.from_numpy((seeded_bits(stream, *shape) >> 40).astype(np.float32)) / 2**23 - 1


def synthetic_examples() -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    hashes = seeded_bits(CATEGORY_STREAM, ROWS, CATEGORIES) % VALUES_PER_CATEGORY
    categories = torch.from_numpy(hashes.astype(np.int64))
    effects = seeded_uniform(EFFECT_STREAM, CATEGORIES, VALUES_PER_CATEGORY).double()
    numbers = math.sqrt(3) * seeded_uniform(NUMBER_STREAM, ROWS, NUMBERS)
    products = numbers[:, 0::2].double() * numbers[:, 1::2]
    score = 0.25 * effects[torch.arange(CATEGORIES), categories].sum(1) + products.sum(1)
    return categories, numbers, (score > 0).float()


class WideDeep(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.wide = nn.Embedding.from_pretrained(
            torch.zeros(CATEGORIES * (BUCKETS + CROSS_BUCKETS), 1), freeze=False
        )
        self.embeddings = nn.Embedding.from_pretrained(
            0.1 * seeded_uniform(0, CATEGORIES * BUCKETS, EMBEDDING), freeze=False
        )
        layers: list[nn.Module] = []
        for stream, (inputs, outputs) in enumerate(zip(WIDTHS, WIDTHS[1:]), start=1):
            linear = nn.Linear(inputs, outputs)
            with torch.no_grad():
                linear.weight.copy_(math.sqrt(6 / inputs) * seeded_uniform(stream, inputs, outputs).T)
                linear.bias.zero_()
            layers += [linear, nn.ReLU(inplace=True)]
        self.deep = nn.Sequential(*layers[:-1])
        self.table_starts = torch.arange(CATEGORIES) * BUCKETS
        self.wide_starts = torch.arange(CATEGORIES) * (BUCKETS + CROSS_BUCKETS)

    def forward(self, categories: torch.Tensor, numbers: torch.Tensor) -> torch.Tensor:
        crosses = (categories * 37 + categories.roll(-1, 1)) % CROSS_BUCKETS
        wide = self.wide(torch.cat([self.wide_starts + categories, self.wide_starts + BUCKETS + crosses], 1))
        embedded = self.embeddings(self.table_starts + categories).flatten(1)
        return (wide.sum(1) + self.deep(torch.cat([embedded, numbers], 1))).squeeze(1)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    limits = {"steps": (100, 20, 100000), "batch": (256, 128, 4096)}
    for name, (default, _, _) in limits.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    for name, (_, least, most) in limits.items():
        value = getattr(options, name)
        if not least <= value <= most:
            parser.exit(2, f"--{name} cannot be '{value}'. Use a whole number from {least} to {most}.\n")
    return options


def main() -> int:
    options = read_options()
    # As in the C workload: subnormal numbers are far slower on many CPUs, and too small to matter.
    torch.set_flush_denormal(True)
    categories, numbers, labels = synthetic_examples()
    model = WideDeep()
    optimiser = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE, fused=True)

    def loss_of(rows: torch.Tensor) -> torch.Tensor:
        return binary_cross_entropy_with_logits(model(categories[rows], numbers[rows]), labels[rows])

    times = [time.monotonic()]
    for step in range(options.steps):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(1, 4 * (options.steps - step) / options.steps)
        optimiser.zero_grad()
        loss_of(torch.arange(step * options.batch, (step + 1) * options.batch) % ROWS).backward()
        optimiser.step()
        times.append(time.monotonic())

    with torch.no_grad():
        loss = loss_of(torch.arange(SCORED_ROWS)).item()
    seconds = times[-1] - times[0]
    p50, p99 = np.percentile(1e3 * np.diff(times), [50, 99], method="inverted_cdf")
    result = {
        "verified": 0 <= loss <= LOSS_CEILING,
        "time_s": seconds,
        "samples_per_s": options.steps * options.batch / seconds,
        "step_p50_ms": p50,
        "step_p99_ms": p99,
        "threads": torch.get_num_threads(),
        "vector": torch.backends.cpu.get_cpu_capability().lower(),
        "torch": torch.__version__,
        "data": "synthetic",
    }
    if math.isfinite(loss):
        result["loss"] = loss
    if not result["verified"]:
        result["reason"] = f"The loss is {loss:.4g}, outside its expected range of 0 to {LOSS_CEILING}."
    print(json.dumps(result))
    return 0 if result["verified"] else 1


if __name__ == "__main__":
    sys.exit(main())
