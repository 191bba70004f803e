"""PyTorch on CUDA."""

from contextlib import ExitStack
from typing import Any

from suite import formulas
from suite.jobs import DiffJob, PathJob
from suite.machine import Absent, Machine, package
from suite.rivals.returned import returning
from suite.timing import Trial


def _torch(machine: Machine, stack: ExitStack) -> Any:
    machine.device("cuda")
    torch = package("torch")
    if not torch.cuda.is_available():
        raise Absent(f"PyTorch {torch.__version__} sees no CUDA device")
    stack.callback(torch.cuda.empty_cache)
    return torch


def paths(job: PathJob, machine: Machine, stack: ExitStack) -> Trial:
    torch = _torch(machine, stack)
    out = machine.output("cuda", job.count, job.dtype, stack)
    pairs = torch.as_tensor(out, device="cuda").view(-1, 2, job.length)
    real_scales = torch.as_tensor(formulas.amplitudes(job.steps, job.dtype), device="cuda")
    # A product of two complex tensors needs no cast in its kernel.
    scales = torch.complex(real_scales, torch.zeros_like(real_scales))
    normals = pairs.new_empty((len(pairs), len(scales), 2))

    def run() -> None:
        noise = torch.view_as_complex(normals.normal_()).mul_(scales)
        both = torch.view_as_real(torch.fft.fft(noise))[:, : job.steps].transpose(1, 2)
        if job.summed:
            pairs[..., 0] = 0
            torch.cumsum(both, dim=2, out=pairs[..., 1:])
        else:
            pairs.copy_(both)
        torch.cuda.synchronize()

    return Trial(run, out.read)


def conv1d(job: DiffJob, machine: Machine, stack: ExitStack) -> Trial:
    torch = _torch(machine, stack)
    # TF32 keeps 10 bits, so its result is not an f32 one.
    torch.backends.cudnn.allow_tf32 = False
    values = torch.as_tensor(machine.input("cuda", job), device="cuda").view(1, 1, -1)
    kernel = torch.as_tensor(job.weights[::-1].copy(), device="cuda").view(1, 1, -1)
    return returning(
        lambda: torch.nn.functional.conv1d(values, kernel).reshape(-1),
        torch.cuda.synchronize,
        lambda part: part.cpu().numpy(),
        left_out=job.window - 1,
    )
