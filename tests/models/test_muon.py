import pytest

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("shape", [(12, 12), (8, 20), (20, 8)])
def test_muon_takes_the_steps_that_pytorch_s_own_does(shape):
    from models.training.muon import Muon

    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = (start.clone().requires_grad_() for _ in range(2))
    optimisers = (
        Muon([ours], 0.1, 0.2),
        torch.optim.Muon([theirs], 0.1, 0.2, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(5):
        ours.grad = theirs.grad = torch.randn(shape)
        for optimiser in optimisers:
            optimiser.step()
    assert (ours - theirs).norm() < 0.05 * (theirs - start).norm()
