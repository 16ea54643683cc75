import pytest
import torch

from stc.nets.recognizer.model import RecognizerNet


@pytest.mark.parametrize("vertical", [False, True])
def test_a_strip_reads_as_the_upright_picture_does(vertical):
    torch.manual_seed(0)
    net, strips = RecognizerNet(20, [4, 8, 8], [1, 1, 1], 16, 8).eval(), torch.randn(2, 1, 32, 64)
    embeddings, ink = net(strips, 1)
    upright = strips[1:].transpose(2, 3) if vertical else strips[:1]
    frames, chances, _, probabilities = net.infer(upright, torch.tensor(vertical), torch.ones(20))
    own = slice(16, 32) if vertical else slice(0, 16)
    assert frames.tolist() == list(range(16))
    torch.testing.assert_close(chances, ink[own].sigmoid())
    torch.testing.assert_close(probabilities[:, 0], net.classifier(embeddings[own]).softmax(1).amax(1))
