"""Times PyTorch's four steps on the lesson's problem. The argument is the number of rows."""

import sys

import torch
from torch.nn import functional

from gpu_time import median_microseconds

COLUMNS = 4096


def finish_layer(
    values: torch.Tensor,
    residual: torch.Tensor,
    bias: torch.Tensor,
    gamma: torch.Tensor,
    beta: torch.Tensor,
) -> torch.Tensor:
    h = functional.gelu(values + bias, approximate="tanh") + residual
    return functional.layer_norm(h, gamma.shape, gamma, beta, eps=1e-5)


def main() -> None:
    shapes = 2 * [(int(sys.argv[1]), COLUMNS)] + 3 * [(COLUMNS,)]
    data = [torch.empty(shape, device="cuda").uniform_(-2, 2) for shape in shapes]
    compiled = torch.compile(finish_layer, dynamic=False)
    print(f"PyTorch: {median_microseconds(lambda: finish_layer(*data)):.1f} us", flush=True)
    print(f"torch.compile: {median_microseconds(lambda: compiled(*data)):.1f} us", flush=True)


if __name__ == "__main__":
    main()
