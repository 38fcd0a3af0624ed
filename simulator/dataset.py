"""Makes a data set shard by shard. Each shard has its own seed, so where and when it is made is immaterial."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from models.profiles import Profile
from models.shards import SHARD_FRAMES, Manifest, shard_path
from models.whole_file import whole_or_nothing
from simulator.belt import samples as belt
from simulator.bench import samples as bench
from simulator.galvanic import tank

# Each recipe draws one frame's arrays from a profile, a random generator and whether to solve accurately.
RECIPES: dict[str, dict[str, Callable[..., dict[str, np.ndarray]]]] = {
    "belt": belt.RECIPES,
    "bench": bench.RECIPES,
    "galvanic": tank.RECIPES,
}


def choose_recipe(profile: Profile, recipe: str | None) -> str:
    recipes = RECIPES[profile.kind]
    if recipe and recipe not in recipes:
        raise ValueError(f"no recipe {recipe!r} for a {profile.kind}; choose from: {', '.join(recipes)}")
    return recipe or next(iter(recipes))


def make_shard(manifest: Manifest, index: int, frames: int) -> tuple[int, np.ndarray]:
    rng = np.random.default_rng([manifest.seed, manifest.accurate, index])
    draw = RECIPES[manifest.profile.kind][manifest.recipe]
    with threadpool_limits(1):
        samples = [draw(manifest.profile, rng, manifest.accurate) for _ in range(frames)]
    fields = np.dtype([(name, array.dtype, array.shape) for name, array in samples[0].items()], align=True)
    return index, np.array([tuple(sample.values()) for sample in samples], fields)


def missing_shards(folder: Path, manifest: Manifest, frames: int) -> dict[int, int]:
    """Claim the folder, and return the size of each shard that is still to be made."""
    folder.mkdir(parents=True, exist_ok=True)
    claim = folder / "manifest.json"
    if claim.exists() and Manifest.model_validate_json(claim.read_bytes()) != manifest:
        raise ValueError(f"{folder} holds a data set with another profile, recipe, seed or mesh")
    claim.write_text(manifest.model_dump_json(indent=2))
    sizes = (min(SHARD_FRAMES, frames - start) for start in range(0, frames, SHARD_FRAMES))
    return {
        index: size
        for index, size in enumerate(sizes)
        if not (path := shard_path(folder, index)).exists() or len(np.load(path, mmap_mode="r")) < size
    }


def generate(
    folder: Path, manifest: Manifest, shards: dict[int, int], scheduler: str | None, workers: int
) -> Iterator[int]:
    """Make the shards here or on a Dask cluster, and yield the size of each as it is saved."""
    with _executor(scheduler, min(workers, len(shards))) as executor:
        pending = {executor.submit(make_shard, manifest, *shard) for shard in shards.items()}
        try:
            for job in as_completed(pending):
                pending.remove(job)
                index, records = job.result()
                with whole_or_nothing(shard_path(folder, index)) as scratch:
                    np.save(scratch, records)
                yield len(records)
        finally:
            for job in pending:
                job.cancel()


@contextmanager
def _executor(scheduler: str | None, workers: int) -> Iterator[Executor]:
    if scheduler:
        from distributed import Client

        with Client(scheduler, timeout=10) as client:
            yield client.get_executor()
    else:
        with ProcessPoolExecutor(workers) if workers > 1 else ThreadPoolExecutor(1) as pool:
            yield pool
