"""That the benchmark runs and reports; never how fast."""

from tests.support import refusal, ringscope


def test_the_benchmark_times_every_method():
    printed = ringscope("benchmark", "methods")
    assert all(f"{method} with its checks" in printed for method in ("ringnet", "lm", "facing-net", "tank-net"))
    assert "choose from" in refusal("benchmark", "everything")


def test_the_benchmark_follows_the_window_s_memory():
    hours, megabytes = map(float, ringscope("benchmark", "memory", "--hours", 0.02).split()[-2:])
    assert hours >= 0.02
    assert megabytes > 50
