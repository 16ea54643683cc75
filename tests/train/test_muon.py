import pytest
import torch

from stc.train.muon import Muon, orthogonalise


@pytest.mark.parametrize("shape", [(16, 144), (96, 24), (32, 32)])
def test_the_steps_are_those_of_torchs_muon(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = start.clone(), start.clone()
    optimisers = Muon([ours], 0.03), torch.optim.Muon([theirs], lr=0.1, weight_decay=0.03, ns_steps=4)
    optimisers[0].param_groups[0]["lr"] = 0.1
    for _ in range(5):
        ours.grad = theirs.grad = torch.randn(shape)
        for optimiser in optimisers:
            optimiser.step()
    assert (ours - theirs).norm() < 0.03 * (theirs - start).norm()
    assert optimisers[0].state[ours].keys() == optimisers[1].state[theirs].keys()  # stored runs hold this state


@pytest.mark.parametrize("rank", [0, 1, 3])
def test_a_gradient_of_low_rank_gives_a_bounded_update(rank):
    torch.manual_seed(0)
    update = orthogonalise(torch.randn(128, rank) @ torch.randn(rank, 1152))
    values = torch.linalg.svdvals(update)
    assert values.max() < 1.25
    assert (values > 0.5).sum() == rank
