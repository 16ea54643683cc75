import numpy as np
import pytest
import torch
from making import crop_of

from stc.core.models import BUILT_IN, Part
from stc.nets import store
from stc.nets.recognizer.model import RecognizerNet
from stc.nets.recognizer.shortlist import Shortlist
from stc.read.inputs import scale_crop, standardise


def image_of(text):
    return torch.from_numpy(standardise(scale_crop(np.asarray(crop_of(text, mode="L")))))[None, None]


@pytest.mark.parametrize("vertical", [False, True])
def test_a_strip_reads_as_the_upright_picture_does(vertical):
    torch.manual_seed(0)
    net, strips = RecognizerNet(20, [4, 8, 8], [1, 1, 1], 16, 8).eval(), torch.randn(2, 1, 32, 64)
    torch.nn.init.normal_(net.band.place.weight)
    embeddings, ink, band = net(strips, 1)
    upright = strips[1:].transpose(2, 3) if vertical else strips[:1]
    frames, chances, _, probabilities, bands = net.infer(upright, torch.tensor(vertical), torch.ones(20))
    own = slice(16, 32) if vertical else slice(0, 16)
    assert frames.tolist() == list(range(16))
    torch.testing.assert_close(chances, ink[own].sigmoid())
    torch.testing.assert_close(bands, band[own])
    torch.testing.assert_close(probabilities[:, 0], net.classifier(embeddings[own]).softmax(1).amax(1))


def test_a_shortlist_is_safe_only_if_it_notices_many_unlisted_characters():
    part = Part(BUILT_IN, "recognizer")
    net, charset, seen = store.load(part).eval(), part.describe().charset, []
    net.classifier.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs))
    for start in range(charset.index("物"), charset.index("物") + 200, 20):
        net.infer(image_of(charset[start : start + 20]), torch.tensor(False), torch.ones(len(charset)))
    shortlist = Shortlist(net.classifier, charset)
    assert shortlist.is_safe(torch.cat(seen), net.classifier)
    assert not shortlist.is_safe(seen[0], net.classifier)
    shortlist.classifier.bias.data[-1] += 100
    assert not shortlist.is_safe(torch.cat(seen), net.classifier)


def test_the_shortlist_names_what_the_whole_classifier_does():
    part = Part(BUILT_IN, "recognizer")
    net, charset = store.load(part).eval(), part.describe().charset
    shortlist, allowed, asked = Shortlist(net.classifier, charset), torch.ones(len(charset)), []
    net.classifier.register_forward_hook(lambda _, inputs, __: asked.append(len(inputs[0])))
    for text, skips in {"COFFEE 24": True, "ኢትዮጵያ": True, "臺灣鬱鑫": False, "一": False, "A丁1口O": False}.items():
        answers = []
        for net.shortlist in (None, shortlist):
            _, inks, classes, chances, _ = net.infer(image_of(text), torch.tensor(False), allowed)
            answers.append((classes[:, 0], inks * chances[:, 0]))  # as the decoder takes them
        torch.testing.assert_close(*answers, atol=0.02, rtol=0)
        assert (asked[-1] < asked[-2] / 3) == skips, text


@pytest.mark.parametrize(("stages", "first_to_learn"), [(0, 0), (1, 2), (2, 5), (3, 7)])
def test_frozen_stages_get_no_gradients(stages, first_to_learn):
    net = RecognizerNet(5, [4, 8, 16], [1, 2, 1], 8, 4)
    net.freeze(stages)
    net(torch.randn(2, 1, 32, 16), 1)[0].square().sum().backward()
    assert [layer.conv.weight.grad is not None for layer in net.trunk] == [i >= first_to_learn for i in range(7)]
    assert net.collapse[0].weight.grad.any()
