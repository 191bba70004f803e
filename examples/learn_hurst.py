"""Trains a small network to read the Hurst exponent from fractional Gaussian noise.

Every batch is new, and is made on the device that trains. The network's error is then set beside
that of Whittle's estimator, on the same unseen paths.
"""

import argparse
import time
import warnings

import hurstle
import numpy as np
import torch
from hurstle.torch import PathDataset
from torch import nn

HURST = hurstle.Uniform(0.05, 0.95)
CHANNELS = 16
TEST_BATCH = 500


def standardised(paths: torch.Tensor) -> torch.Tensor:
    """fGn's variance is (1 / steps)^(2H), which gives H away here, but not in real data."""
    centred = paths - paths.mean(dim=-1, keepdim=True)
    return centred / centred.std(dim=-1, keepdim=True)


class HurstReader(nn.Module):  # type: ignore[misc, unused-ignore]
    """Convolutions at growing scales, averaged over time, so that any length fits."""

    def __init__(self) -> None:
        super().__init__()
        self.scales = nn.ModuleList(
            nn.Sequential(nn.Conv1d(inputs, CHANNELS, kernel_size=4, stride=2), nn.GELU())
            for inputs in (1, CHANNELS, CHANNELS)
        )
        self.head = nn.Sequential(nn.Linear(3 * CHANNELS, 32), nn.GELU(), nn.Linear(32, 1))

    def forward(self, paths: torch.Tensor) -> torch.Tensor:
        signal = standardised(paths).unsqueeze(1)
        averages = []
        for scale in self.scales:
            signal = scale(signal)
            averages.append(signal.mean(dim=-1))
        hurst: torch.Tensor = 0.5 + self.head(torch.cat(averages, dim=1))
        return hurst


def clock(device: torch.device) -> float:
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.perf_counter()


def train(network: HurstReader, data: PathDataset, device: torch.device) -> tuple[float, float]:
    """One epoch. Gives the seconds spent in all, and those spent making data."""
    optimiser = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, max_lr=0.02, total_steps=len(data))
    making = 0.0
    began = idle_since = clock(device)
    for batch in data:
        making += clock(device) - idle_since
        optimiser.zero_grad()
        nn.functional.mse_loss(network(batch.paths), batch.labels).backward()
        optimiser.step()
        schedule.step()
        idle_since = clock(device)
    return idle_since - began, making


def errors(network: HurstReader, data: PathDataset) -> tuple[float, float]:
    """The root mean square errors of the network and of Whittle's estimator."""
    misses = []
    for paths, labels, _ in data:
        with torch.no_grad():
            learnt = network(paths)[:, 0].cpu().numpy()
        with warnings.catch_warnings():
            # Noise with H near 1 can look like a path, or reach Whittle's bound.
            warnings.simplefilter("ignore", hurstle.DataWarning)
            whittle = hurstle.estimate(paths, method="whittle", increments=False).d + 0.5
        # The network has learnt the range of H, so both are told it.
        estimates = np.clip([learnt, whittle], HURST.low, HURST.high)
        misses.append(estimates - labels[:, 0].cpu().numpy())
    ours, whittles = np.sqrt(np.mean(np.square(misses), axis=(0, 2)))
    return float(ours), float(whittles)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=256, help="in a path")
    parser.add_argument("--batch", type=int, default=64, help="paths in a batch")
    parser.add_argument("--batches", type=int, default=1000, help="to train on")
    parser.add_argument("--test-batches", type=int, default=8, help=f"of {TEST_BATCH} paths")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    options = parser.parse_args()
    if options.steps < 64:
        parser.error("--steps must be at least 64")
    device = torch.device(options.device)

    def noise(batch: int, batches: int, seed: int) -> PathDataset:
        sizes = {"steps": options.steps, "batch": batch, "batches": batches}
        return PathDataset("fgn", hurst=HURST, seed=seed, device=device, **sizes)

    try:
        training = noise(options.batch, options.batches, options.seed)
        test = noise(TEST_BATCH, options.test_batches, options.seed + 1)
    except ValueError as fault:
        parser.error(str(fault))
    torch.manual_seed(options.seed)
    network = HurstReader().to(device)
    seconds, making = train(network, training, device)
    ours, whittles = errors(network, test)

    paths = options.batch * options.batches
    print(f"trained on {paths} paths of {options.steps} steps in {seconds:.1f} s on {device}")
    print(f"share of that time spent making data: {making / seconds:.1%}")
    print(f"root mean square error in H, on {TEST_BATCH * len(test)} new paths:")
    print(f"  network  {ours:.4f}")
    print(f"  Whittle  {whittles:.4f}")


if __name__ == "__main__":
    main()
