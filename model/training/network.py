"""The BiLSTM-Informer of Liu et al. (2026), in reading order. model/README.md gives the reason for each departure.

B is the batch, T the window, F the features and D the width. The newest alert is always the last step.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from model.features import INPUTS
from model.rhythm import RHYTHM
from model.settings import Settings


class SlidingZScore(nn.Module):
    """Eq. 1: each step against the steps up to it, by standard deviation and clipped."""

    mean: Tensor

    def __init__(self, window: int) -> None:
        super().__init__()
        past = torch.ones(window, window).tril()
        self.register_buffer("mean", past / past.sum(1, keepdim=True))

    def forward(self, x: Tensor) -> Tensor:  # B T F
        mean = self.mean @ x
        variance = self.mean @ (x * x) - mean * mean
        # The paper's 1e-6 would blow the smallest change of a steady feature, and rounding error, up to the clip.
        return ((x - mean) / (variance + 0.01).sqrt()).clamp(-3, 3)


class FeatureFusion(nn.Module):
    """Eq. 2 and 3: a weight for each feature, and a residual against a local convolution."""

    def __init__(self, features: int, hidden: int) -> None:
        super().__init__()
        self.importance = nn.Sequential(nn.Linear(2 * features, hidden), nn.ReLU(), nn.Linear(hidden, features))
        self.kernel = nn.Parameter(torch.zeros(3, features))

    def forward(self, x: Tensor) -> Tensor:  # B T F
        summary = torch.cat([x.mean(1), x[:, -1]], dim=1)
        weights = self.importance(summary).softmax(1) * x.shape[2]  # B F
        # A depthwise Conv1d over time, written out: ONNX Runtime runs this form several times quicker.
        padded = functional.pad(x, (0, 0, 2, 0))
        earlier = self.kernel[0] * padded[:, :-2] + self.kernel[1] * padded[:, 1:-1]
        fused: Tensor = (weights.unsqueeze(1) + (1 - self.kernel[2])) * x - earlier
        return fused


class ShortTerm(nn.Module):
    """Eq. 4 to 6: the BiLSTM."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.lstm = nn.LSTM(
            settings.width, settings.lstm_hidden, settings.lstm_layers, batch_first=True, bidirectional=True
        )
        self.merge = nn.Linear(2 * settings.lstm_hidden, settings.width)

    def forward(self, x: Tensor) -> Tensor:  # B T D -> B D
        short: Tensor = self.merge(self.lstm(x)[0][:, -1])
        return short


def select_queries(scores: Tensor, priors: Tensor, count: int) -> Tensor:
    """Eq. 7 to 9: a mask of the newest query and the `count` others with the largest prior x KL from uniform."""
    log_attention = scores.log_softmax(-1)  # B heads T T
    divergence = (log_attention.exp() * log_attention).sum(-1) + math.log(int(scores.shape[-1]))
    # Equal priors become exactly 1, so that no inventory and an all-core one rank alike to the last bit.
    rank = (divergence * (priors / priors.amax(1, keepdim=True)).unsqueeze(1))[..., :-1]
    chosen = rank >= rank.topk(count).values[..., -1:]
    return torch.cat([chosen, torch.ones_like(chosen[..., :1])], dim=-1)  # B heads T


class EncoderStack(nn.Module):
    """Eq. 10 and 11: sparse attention, then distilling to half the length."""

    def __init__(self, settings: Settings, length: int) -> None:
        super().__init__()
        width = settings.width
        self.length, self.heads = length, settings.heads
        self.others = max(1, math.ceil(settings.top_share * length) - 1)
        self.project = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.norm = nn.LayerNorm(width)
        self.convolution = nn.Linear(3 * width, width)

    def forward(self, x: Tensor, priors: Tensor) -> tuple[Tensor, Tensor]:  # B T D, B T -> B T/2 D, B T/2
        size = self.out.in_features // self.heads
        query, key, value = (
            part.reshape(-1, self.length, self.heads, size).transpose(1, 2) for part in self.project(x).chunk(3, dim=2)
        )
        scores = query @ key.transpose(2, 3) / math.sqrt(size)
        # Zero scores are uniform attention, so an unselected query takes the mean of V.
        scores = scores * select_queries(scores.detach(), priors, self.others).unsqueeze(-1).to(scores.dtype)
        attended = (scores.softmax(-1) @ value).transpose(1, 2).reshape(-1, self.length, self.heads * size)
        x = self.norm(x + self.out(attended))

        padded = functional.pad(x, (0, 0, 2, 0))
        x = functional.elu(self.convolution(torch.cat([padded[:, :-2], padded[:, 1:-1], x], dim=2)))
        # Pairs are counted from the end, so that the newest alert stays last.
        odd = self.length % 2
        return torch.maximum(x[:, odd::2], x[:, odd + 1 :: 2]), torch.maximum(
            priors[:, odd::2], priors[:, odd + 1 :: 2]
        )


class LongTerm(nn.Module):
    """The Informer encoder."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.position = nn.Parameter(torch.randn(settings.window, settings.width) * 0.1)
        self.stacks = nn.ModuleList(EncoderStack(settings, settings.window >> n) for n in range(settings.stacks))

    def forward(self, x: Tensor, priors: Tensor) -> Tensor:  # B T D -> B D
        x = x + self.position
        for stack in self.stacks:
            x, priors = stack(x, priors)
        return x[:, -1]


class Inputs(nn.Module):
    """Eq. 1 to 3, from features between 0 and 1 to the width of the encoders."""

    exercised: Tensor

    def __init__(self, settings: Settings, features: tuple[str, ...] = INPUTS) -> None:
        super().__init__()
        # Flags and grades need no z-score; spans and counts do.
        width, varying = len(features), len(RHYTHM)
        self.varying = slice(features.index(RHYTHM[0]), features.index(RHYTHM[-1]) + 1)
        # Zero for a feature that training never varied, whose weights would be random.
        self.register_buffer("exercised", torch.ones(width))
        self.z_score = SlidingZScore(settings.window)
        self.fusion: nn.Module = FeatureFusion(width + varying, settings.fusion_hidden)
        self.embed = nn.Linear(width + varying, settings.width)

    def forward(self, x: Tensor) -> Tensor:  # B T F -> B T D
        x = x * self.exercised
        x = torch.cat([x, self.z_score(x[..., self.varying]) / 3], dim=2)
        return functional.relu(self.embed(self.fusion(x)))


class BiLstmInformer(nn.Module):
    def __init__(self, settings: Settings, features: tuple[str, ...] = INPUTS) -> None:
        super().__init__()
        width = settings.width
        self.inputs = Inputs(settings, features)
        self.short = ShortTerm(settings)
        self.long = LongTerm(settings)
        self.gate = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))
        self.output = nn.Linear(width, 1)

    def forward(self, features: Tensor, priors: Tensor) -> Tensor:
        """The logit of eq. 14 for the newest alert of each window. The scorer adds the prior and takes the sigmoid."""
        x = self.inputs(features)
        short, long = self.short(x), self.long(x, priors)
        beta = self.gate(torch.cat([short, long], dim=1)).sigmoid()  # eq. 13
        logit: Tensor = self.output(beta * short + (1 - beta) * long)[:, 0]  # eq. 12 and 14
        return logit


def focal_loss(logits: Tensor, threats: Tensor, gamma: float) -> Tensor:
    """Eq. 15, for each sample."""
    surprise = functional.binary_cross_entropy_with_logits(logits, threats, reduction="none")
    return (1 - (-surprise).exp()) ** gamma * surprise
