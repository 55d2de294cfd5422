"""Times PyTorch's softmax on the lesson's problem. The argument is the number of rows."""

import sys

import torch

from gpu_time import median_microseconds

COLUMNS = 128_256


def softmax(logits: torch.Tensor) -> torch.Tensor:
    return torch.softmax(logits, dim=-1)


def main() -> None:
    logits = torch.empty(int(sys.argv[1]), COLUMNS, device="cuda").uniform_(-8, 8)
    compiled = torch.compile(softmax, dynamic=False)
    print(f"PyTorch: {median_microseconds(lambda: softmax(logits)):.1f} us", flush=True)
    print(f"torch.compile: {median_microseconds(lambda: compiled(logits)):.1f} us", flush=True)


if __name__ == "__main__":
    main()
