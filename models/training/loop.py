"""The training loop that every network shares: seeded, resumable, and on a GPU where there is one."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader

from models.shards import DataSet
from models.whole_file import whole_or_nothing

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_HALF = torch.cuda.is_bf16_supported() if DEVICE.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
_CHECKPOINT_S = 30
# A GPU learns faster than one core prepares its batches. Only a forked process gets the task without a copy.
_WORKERS = max(0, (os.cpu_count() or 0) - 2) if DEVICE.type == "cuda" and sys.platform == "linux" else 0

type Batch = dict[str, np.ndarray]


def tensor(array: np.ndarray) -> torch.Tensor:
    return torch.as_tensor(np.ascontiguousarray(array), device=DEVICE)


def mixed_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=_HALF)


class Task(nn.Module):
    """A network and how it learns. `forward` is the graph that ships."""

    outputs: ClassVar[tuple[str, ...]]
    batch: ClassVar[int]
    default_steps: ClassVar[int]
    weight_bits: ClassVar[int] = 16
    steady_rate: ClassVar[bool] = False
    input_size: int
    loss: Callable[..., torch.Tensor]

    def __init__(self, data: DataSet, rng: np.random.Generator) -> None:
        super().__init__()
        self.arrays: dict[str, np.ndarray] = {}  # shipped beside the graph
        self.optimisers: list[torch.optim.Optimizer] = []

    def make_optimisers(self) -> list[torch.optim.Optimizer]:
        return [torch.optim.AdamW(self.parameters(), 1e-3, fused=True)]

    def prepare(self, records: np.ndarray, rng: np.random.Generator) -> Batch:
        """The arguments of `loss`. This may run in another process, so it keeps to NumPy."""
        raise NotImplementedError

    def learn(self, **batch: torch.Tensor) -> float:
        loss = self.loss(**batch)
        self.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.parameters(), 1, foreach=True)
        for optimiser in self.optimisers:
            optimiser.step()
        return loss.item()

    def finish(self, held_out: np.ndarray, rng: np.random.Generator) -> None:
        """Last adjustments, on frames that training did not see."""


class Training:
    def __init__(self, design: type[Task], data: DataSet, steps: int, seed: int, checkpoint: Path) -> None:
        torch.manual_seed(seed)
        self.task = design(data, np.random.default_rng(seed)).to(DEVICE)
        self.task.optimisers = self.task.make_optimisers()
        self._rates = [(group, group["lr"]) for each in self.task.optimisers for group in each.param_groups]
        self.data, self.steps, self.seed, self.checkpoint = data, steps, seed, checkpoint
        self._held_out = min(3000, len(data) // 10)
        self._identity = [design.__name__, data.manifest.model_dump_json(), len(data), steps, seed]
        self.step, self.seconds = 0, 0.0
        if checkpoint.exists():
            self._resume()

    def run(self) -> Iterator[float]:
        """Train to the end, yielding each step's loss."""
        saved = started = time.monotonic()
        batches = DataLoader(
            range(self.step, self.steps),
            batch_size=None,
            collate_fn=self._batch,
            num_workers=_WORKERS,
            multiprocessing_context="fork" if _WORKERS else None,
            pin_memory=bool(_WORKERS),
        )
        for batch in batches:
            torch.manual_seed(self.seed * 2**32 + self.step)
            done = self.step / self.steps
            for group, peak in self._rates:  # warm up, hold, then fall to nothing
                group["lr"] = peak * (self.task.steady_rate or min((done + 1e-3) / 0.02, 1, (1 - done) / 0.7))
            loss = self.task.learn(**{name: each.to(DEVICE, non_blocking=True) for name, each in batch.items()})
            self.step += 1
            self.seconds += time.monotonic() - started
            started = time.monotonic()
            if started - saved > min(_CHECKPOINT_S, 1 + self.seconds / 5) or self.step == self.steps:
                self.save()
                saved = started
            yield loss
        with torch.no_grad():
            self.task.eval().finish(self.data[np.arange(self._held_out)], np.random.default_rng(self.seed))

    def _batch(self, step: int) -> dict[str, torch.Tensor]:
        rng = np.random.default_rng([self.seed, step])
        batch = self.task.prepare(self.data[rng.integers(self._held_out, len(self.data), self.task.batch)], rng)
        return {name: torch.as_tensor(np.ascontiguousarray(array)) for name, array in batch.items()}

    def record(self) -> dict[str, object]:
        return {
            "recipe": self.data.manifest.recipe,
            "frames": len(self.data) - self._held_out,
            "data_seed": self.data.manifest.seed,
            "seed": self.seed,
            "steps": self.step,
            "batch": self.task.batch,
            "minutes": round(self.seconds / 60, 1),
            "device": torch.cuda.get_device_name()
            if DEVICE.type == "cuda"
            else f"{torch.get_num_threads()} CPU threads",
            "parameters": sum(parameter.numel() for parameter in self.task.parameters()),
        }

    def save(self) -> None:
        states = [part.state_dict() for part in (self.task, *self.task.optimisers)]
        with whole_or_nothing(self.checkpoint) as scratch:
            torch.save([self._identity, self.step, self.seconds, states], scratch)

    def _resume(self) -> None:
        identity, self.step, self.seconds, states = torch.load(self.checkpoint, DEVICE)
        if identity != self._identity:
            raise ValueError(f"{self.checkpoint} is from a run with other data or settings; delete it to start anew")
        for part, state in zip((self.task, *self.task.optimisers), states, strict=True):
            part.load_state_dict(state)
        groups = [group for each in self.task.optimisers for group in each.param_groups]
        self._rates = [(group, peak) for group, (_, peak) in zip(groups, self._rates, strict=True)]
