"""Naming a frame's character. Nearly all the classes are Han, and most frames of other scripts can skip them."""

import torch
from torch import Tensor, nn

from stc.text.scripts import is_han

CANDIDATES = 8  # classes kept for each frame
_SIMPLEST = 320  # the first Han classes. Big5 goes by strokes, so these are the ones that look like letters
_EVERY = 48  # and one in so many of the rest
_DOUBT = -7.0  # log probability of a listed Han class, above which an unlisted one may be the answer
_PROOF = 100  # different unlisted classes that a trial must show to be noticed


def candidates(chances: Tensor, allowed: Tensor) -> tuple[Tensor, Tensor]:
    """The greatest log probabilities of (N, C), and their places. Most probabilities would be subnormal, and slow."""
    likeliest, places = (chances - (1 - allowed) * 1e4).topk(min(CANDIDATES, int(chances.shape[1])))
    return likeliest, places


class Shortlist(nn.Module):
    """A classifier of every class that is not Han, and of a sample of Han that shows when the whole one is needed."""

    def __init__(self, classifier: nn.Linear, charset: str) -> None:
        super().__init__()
        han = [i for i, character in enumerate(charset) if is_han(character)]
        sample = han[:_SIMPLEST] + han[_SIMPLEST::_EVERY]
        self._sampled = len(sample)
        self._classes = torch.tensor(sample + [i for i, character in enumerate(charset) if not is_han(character)])
        self.classifier = nn.Linear(classifier.in_features, len(self._classes))
        self.classifier.load_state_dict({key: value[self._classes] for key, value in classifier.state_dict().items()})

    @staticmethod
    def pays(charset: str) -> bool:
        return sum(map(is_han, charset)) > max(8 * _SIMPLEST, 0.8 * len(charset))

    @torch.no_grad()
    def is_safe(self, embeddings: Tensor, whole: nn.Linear) -> bool:
        """Whether it notices every unlisted character in these frames. Only a network that knows many Han lets it."""
        named = [whole(some).softmax(1).max(1) for some in embeddings.split(256)]  # all at once could take gigabytes
        chances, classes = map(torch.cat, zip(*named, strict=True))
        unlisted = (chances > 0.5) & ~torch.isin(classes, self._classes)
        noticed = self._doubts(self.classifier(embeddings[unlisted]).log_softmax(1))
        return len(classes[unlisted].unique()) >= _PROOF and bool(noticed.all())

    def _doubts(self, chances: Tensor) -> Tensor:
        return chances[:, : self._sampled].amax(1) > _DOUBT

    def forward(self, embeddings: Tensor, allowed: Tensor, whole: nn.Linear) -> tuple[Tensor, Tensor]:
        """As `candidates`, for embeddings (N, E)."""
        chances = self.classifier(embeddings).log_softmax(1)
        likeliest, places = candidates(chances, allowed[self._classes])
        doubtful = torch.nonzero(self._doubts(chances))[:, 0]
        better, classes = candidates(whole(embeddings[doubtful]).log_softmax(1), allowed)
        return likeliest.index_put((doubtful,), better), self._classes[places].index_put((doubtful,), classes)
