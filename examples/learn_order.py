"""Learns the order of differencing together with the network that uses the features.

The target is a noisy function of the prices' differences at an order that the model is not told.
"""

import argparse

import hurstle.torch as ht
import torch
from torch import nn

TRUE_ORDER, FIRST_GUESS, WINDOW, NOISE = 0.35, 0.9, 64, 0.1


def new_batch(device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    log_prices = ht.simulate("fbm", hurst=0.4, steps=255, horizon=16, paths=32, device=device)
    signal = torch.tanh(2 * ht.diff(log_prices, TRUE_ORDER, window=WINDOW, warmup="drop"))
    return log_prices, signal + NOISE * torch.randn_like(signal)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=400, help="to train on")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    options = parser.parse_args()
    device = torch.device(options.device)

    torch.manual_seed(1)
    features = ht.FractionalDiff(FIRST_GUESS, window=WINDOW)
    head = [nn.Unflatten(-1, (-1, 1)), nn.Linear(1, 16), nn.Tanh(), nn.Linear(16, 1), nn.Flatten()]
    network = nn.Sequential(features, *head).to(device)
    optimiser = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.03, total_steps=options.batches)
    for _ in range(options.batches):
        log_prices, target = new_batch(device)
        optimiser.zero_grad()
        loss = nn.functional.mse_loss(network(log_prices), target)
        loss.backward()
        optimiser.step()
        schedule.step()

    print(f"d went from {FIRST_GUESS} to {features.d.item():.3f}; the true one is {TRUE_ORDER}")
    print(f"root mean square error {loss.sqrt().item():.3f}; the noise alone gives {NOISE}")


if __name__ == "__main__":
    main()
