"""Trains a small network to read the Hurst exponent from a mix of long-memory noises.

Every batch is new, and is made on the device that trains. The network's error is then set beside
that of Whittle's estimator, which assumes fGn, on the same unseen paths.
"""

import argparse
import time

import hurstle.torch as ht
import torch
from hurstle import Mix, Uniform
from torch import nn

LOW, HIGH = 0.05, 0.95
MODELS = {
    "fgn": {"hurst": Uniform(LOW, HIGH)},
    "arfima": {"d": Uniform(LOW - 0.5, HIGH - 0.5), "ar": Uniform(-0.3, 0.3), "burn_in": 32},
}
MIX = Mix(MODELS)
CHANNELS = 16
# On a GPU, this many small batches take about as long to make as one.
BATCHES_A_CALL = 20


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
        signal, averages = paths.unsqueeze(1), []
        for scale in self.scales:
            signal = scale(signal)
            averages.append(signal.mean(dim=-1))
        hurst: torch.Tensor = 0.5 + self.head(torch.cat(averages, dim=1))[:, 0]
        return hurst


def true_hurst(labels: torch.Tensor) -> torch.Tensor:
    model, hurst, d, _ = labels.T
    return torch.where(model == 0, hurst, d + 0.5)


def clock(device: torch.device) -> float:
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.perf_counter()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=256, help="in a path; at least 64")
    parser.add_argument("--batch", type=int, default=64, help="paths in a batch")
    parser.add_argument("--batches", type=int, default=1000, help="to train on")
    parser.add_argument("--test-batches", type=int, default=8, help="of 500 paths")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    options = parser.parse_args()
    device, batch = torch.device(options.device), options.batch
    # fGn's variance is (1 / steps)^(2H), which would give H away here, but not in real data.
    job = {"steps": options.steps, "standardize": True, "labels": True, "device": device}
    test, known = ht.simulate(MIX, paths=500 * options.test_batches, seed=options.seed + 1, **job)

    torch.manual_seed(options.seed)
    network = HurstReader().to(device)
    optimiser = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=options.batches)
    making, began = 0.0, clock(device)
    total = options.batches * batch
    for first in range(0, total, BATCHES_A_CALL * batch):
        count = min(BATCHES_A_CALL * batch, total - first)
        asked = clock(device)  # only this measurement waits for the device
        paths, labels = ht.simulate(MIX, paths=count, seed=options.seed, first_path=first, **job)
        making += clock(device) - asked
        for noise, hurst in zip(paths.split(batch), true_hurst(labels).split(batch), strict=True):
            optimiser.zero_grad()
            nn.functional.mse_loss(network(noise), hurst).backward()
            optimiser.step()
            schedule.step()
    seconds = clock(device) - began

    print(f"trained on {total} paths in {seconds:.1f} s on {device}")
    print(f"share of that time spent making data: {making / seconds:.1%}")
    print(f"root mean square error in H, on {len(test)} new paths, of {' and '.join(MODELS)}:")
    whittle = ht.estimate(test, method="whittle", increments=False).d + 0.5
    for name, found in (("network", network(test).detach()), ("Whittle", whittle)):
        # The network has learnt the range of H, so both are told it.
        squares = (found.clip(LOW, HIGH) - true_hurst(known)).square()
        errors = [squares[known[:, 0] == index].mean().sqrt() for index in range(len(MODELS))]
        print(f"  {name}", *(f"{each:.4f}" for each in errors))


if __name__ == "__main__":
    main()
