"""Learns to hedge a call under rough Bergomi, and sets the result beside Black and Scholes' delta.

The simulator is differentiable, so it then asks how the risk that is left depends on the model.
"""

import argparse
from collections.abc import Callable
from typing import Any

import hurstle.torch as ht
import torch
from torch import nn

MODEL: dict[str, Any] = {"hurst": 0.1, "eta": 1.9, "rho": -0.7, "xi0": 0.04}
HORIZON, STEPS, STRIKE = 0.25, 32, 1.0

# From the time left, the log of the moneyness and the volatility, along the last axis.
Hedge = Callable[[torch.Tensor], torch.Tensor]


def black_scholes(state: torch.Tensor) -> torch.Tensor:
    left, moneyness, volatility = state.unbind(-1)
    spread = volatility * left.sqrt()
    delta: torch.Tensor = torch.special.ndtr(moneyness / spread + spread / 2)
    return delta


def risk(hedge: Hedge, paths: torch.Tensor) -> torch.Tensor:
    """The deviation of the seller's final wealth."""
    price, variance = paths.unbind(1)
    left = torch.linspace(HORIZON, 0, STEPS + 1, device=paths.device).expand_as(price)
    state = torch.stack([left, (price / STRIKE).log(), variance.sqrt()], dim=-1)[:, :-1]
    gains = (hedge(state) * price.diff()).sum(-1)
    return (gains - (price[:, -1] - STRIKE).relu()).std()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=500, help="of 512 paths, to train on")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    options = parser.parse_args()
    grid = {"steps": STEPS, "horizon": HORIZON, "device": torch.device(options.device)}

    torch.manual_seed(1)
    layers = [nn.Linear(3, 32), nn.SiLU(), nn.Linear(32, 32), nn.SiLU(), nn.Linear(32, 1)]
    network = nn.Sequential(*layers, nn.Sigmoid()).to(options.device)

    def learnt(state: torch.Tensor) -> torch.Tensor:
        delta: torch.Tensor = network(10 * state)[..., 0]
        return delta

    optimiser = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.03, total_steps=options.batches)
    for _ in range(options.batches):
        optimiser.zero_grad()
        risk(learnt, ht.simulate("rbergomi", paths=512, **grid, **MODEL)).backward()
        optimiser.step()
        schedule.step()

    model = {
        key: torch.tensor(x, device=options.device).requires_grad_() for key, x in MODEL.items()
    }
    test = ht.simulate("rbergomi", paths=20_000, seed=2, **grid, **model)
    print("the deviation of the seller's wealth, on 20000 new paths:")
    hedges = {
        "unhedged": lambda x: 0 * x[..., 0],
        "Black-Scholes": black_scholes,
        "network": learnt,
    }
    for name, hedge in hedges.items():
        print(f"  {name:14} {risk(hedge, test).item():.4f}")
    print("the derivative of the network's, in each parameter:")
    slopes = torch.autograd.grad(risk(learnt, test), list(model.values()))
    for name, slope in zip(model, slopes, strict=True):
        print(f"  {name:14} {slope:+.4f}")


if __name__ == "__main__":
    main()
