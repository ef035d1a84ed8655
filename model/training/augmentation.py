"""Ways of making more windows: the paper's time warping, noise and interpolation, and three of ours.

Ours change the rule or the context, or withhold knowledge. Both labels get them all. Given to threats alone, they
would teach the network that a blurred window is a threat.
"""

from math import sqrt

import torch
from torch import Tensor

from model.features import DAY_STEP, INPUTS, SIGN_FEATURES
from model.meaning import MEANING
from model.rhythm import HOST, RHYTHM

_RESTYLED_SHARE, _TRANSPLANTED_SHARE = 0.3, 0.15
# Each source of knowledge, with the share of windows from which it is withheld, and whether that may be any alert's.
_WITHHELD = (
    (("community rule level", "community rules"), 0.5, True),
    (("text score",), 0.15, False),
    ((*SIGN_FEATURES, "command grade", "command signs", "own rule level", "own rules"), 0.15, False),
)


def warp(windows: Tensor) -> Tensor:  # B T F
    """Repeat or skip earlier alerts at random. The newest stays in place."""
    batch, length, _ = windows.shape
    strides = torch.rand(batch, length, device=windows.device) * 1.4 + 0.3
    back = (strides.cumsum(1) - strides[:, :1]).ceil().long().clamp(max=length - 1)
    return windows.gather(1, (length - 1 - back).flip(1).unsqueeze(2).expand_as(windows))


def add_noise(windows: Tensor, variance: float, features: tuple[str, ...] = INPUTS) -> Tensor:
    """To spans and counts. What an alert means and how new it is are never noisy, and padding stays empty."""
    noise = torch.randn_like(windows) * sqrt(variance) * (windows.amax(2, keepdim=True) > 0)
    noise *= torch.tensor([name in RHYTHM for name in features], device=windows.device)
    return (windows + noise).clamp(0, 1)


def interpolate(windows: Tensor, partners: Tensor) -> Tensor:
    """Move part of the way towards another window of the same group."""
    return torch.lerp(windows, partners, torch.rand(len(windows), 1, 1, device=windows.device) / 2)


def restyle(windows: Tensor, features: tuple[str, ...]) -> Tensor:
    """Give some alerts of settled patterns the rule of another window, whatever its label.

    Within a pattern that the site knows, the details tell an attack from routine. Without this the network learns
    which of the training's rules were attacked, and misjudges the same details under any other.
    """
    if "pattern days" not in features:
        return windows
    newest, size = windows[:, -1], sum(name in MEANING for name in features)
    detailed = newest[:, [features.index(name) for name in ("has actor", "has command", "has object")]].amax(1) > 0
    settled = newest[:, features.index("pattern days")] >= 2 * DAY_STEP / 255
    chosen = detailed & settled & (torch.rand(len(windows), device=windows.device) < _RESTYLED_SHARE)
    own, other = newest[:, None, :size], newest[torch.randperm(len(windows)), None, :size]
    same_rule = (windows[..., :size] == own).all(2, keepdim=True) & chosen[:, None, None]
    return torch.cat([torch.where(same_rule, other, windows[..., :size]), windows[..., size:]], 2)


def transplant(windows: Tensor, features: tuple[str, ...]) -> Tensor:
    """Put some commands after the earlier alerts of another window, so that no flood of noise can drown one."""
    if "has command" not in features:
        return windows
    chosen = windows[:, -1, features.index("has command")] > 0
    chosen &= torch.rand(len(windows), device=windows.device) < _TRANSPLANTED_SHARE
    mixed = windows[torch.randperm(len(windows))]
    own = torch.tensor([name not in HOST for name in features], device=windows.device)
    mixed[:, -1] = torch.where(own, windows[:, -1], mixed[:, -1])
    return torch.where(chosen[:, None, None], mixed, windows)


def withhold(windows: Tensor, features: tuple[str, ...]) -> Tensor:
    """Blank what one source of knowledge says, so that its silence never passes for proof of innocence.

    Many sites load no community rules, and our own rules know the attacks of training better than any others.
    """
    if "program place" not in features:
        return windows
    # Without its signs, an alert that names no program would be any new value, and most of those are harmless.
    has_program = windows[:, -1, [features.index("has command"), features.index("program place")]].amax(1) > 0
    kept = torch.ones(len(windows), 1, len(features), device=windows.device)
    for names, share, of_any_alert in _WITHHELD:
        columns = torch.tensor([name in names for name in features], device=windows.device)
        chosen = (has_program | of_any_alert) & (torch.rand(len(windows), device=windows.device) < share)
        kept *= ~(columns & chosen[:, None, None])
    return windows * kept


def augment(windows: Tensor, partners: Tensor, variance: float, features: tuple[str, ...] = INPUTS) -> Tensor:
    """A third of the batch stays as it is, so the data is tripled as in the paper. The order of rows is random."""
    windows = transplant(restyle(windows, features), features)
    _, first, second, third = (len(windows) * ninths // 9 for ninths in (0, 3, 5, 7))
    mixed = torch.cat(
        [
            windows[:first],
            warp(windows[first:second]),
            add_noise(windows[second:third], variance, features),
            interpolate(windows[third:], partners[third:]),
        ]
    )
    return withhold(mixed, features)
