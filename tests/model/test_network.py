import numpy as np
import pytest
import torch

from model.features import INPUTS
from model.rhythm import RHYTHM
from model.runtime import open_session
from model.settings import PRESETS
from model.training.augmentation import add_noise, warp, withhold
from model.training.export import Calibrated, to_onnx
from model.training.fitting import restore
from model.training.network import BiLstmInformer, SlidingZScore, focal_loss, select_queries
from tests.support import scorer

WIDTH = len(INPUTS)


@pytest.mark.parametrize("preset", [*PRESETS, "shipped"])
def test_onnx_agrees_with_pytorch(preset):
    torch.manual_seed(0)
    settings = PRESETS.get(preset) or scorer().bundle.manifest.settings
    network = Calibrated(BiLstmInformer(settings), 2, -1).eval() if preset in PRESETS else restore(scorer().bundle)
    session = open_session(
        to_onnx(network, settings.window, WIDTH) if preset in PRESETS else scorer().bundle.files["network.onnx"]
    )
    for size in (1, 3, 16):
        features = torch.randint(0, 256, (size, settings.window, WIDTH), dtype=torch.uint8)
        priors = torch.where(torch.rand(size, settings.window) < 0.5, 1.2, 0.8)
        exported = session.run(None, {"features": features.numpy(), "priors": priors.numpy()})[0]
        np.testing.assert_allclose(exported, network(features, priors).detach(), atol=1e-4)


def test_every_block_takes_part():
    torch.manual_seed(0)
    network = BiLstmInformer(PRESETS["compact"])
    window = PRESETS["compact"].window
    network(torch.rand(8, window, WIDTH), torch.ones(8, window)).sum().backward()
    unused = [name for name, weight in network.named_parameters() if not weight.grad.abs().sum()]
    # The backward LSTM meets the newest alert first, so there it has no state yet to weigh.
    assert unused == ["short.lstm.weight_hh_l0_reverse"]


@pytest.mark.parametrize("sharpness", [0.1, 10])
def test_a_core_query_is_preferred_and_the_newest_is_always_chosen(sharpness):
    scores = (torch.eye(5) * sharpness * torch.tensor([1.05, 1, 1, 1, 0]))[None, None]
    assert select_queries(scores, torch.tensor([[0.8, 0.8, 1.2, 0.8, 0.8]]), 1).tolist() == [
        [[False, False, True, False, True]]
    ]
    assert select_queries(scores, torch.full((1, 5), 0.8), 1).tolist() == [[[True, False, False, False, True]]]


def test_the_z_score_sees_only_the_past_and_does_not_explode():
    steady = torch.zeros(1, 12, 1)
    jumping = torch.cat([steady[:, :-1], torch.ones(1, 1, 1)], 1)
    z = SlidingZScore(12)(jumping)
    assert z[0, :-1].abs().max() == 0
    assert 0 < z[0, -1] <= 3


def test_each_source_of_knowledge_is_withheld_by_itself_and_from_a_whole_window():
    torch.manual_seed(0)
    kept = withhold(torch.ones(2000, 3, WIDTH), INPUTS)
    assert torch.equal(kept[:, 0], kept[:, -1])
    share = dict(zip(INPUTS, kept[:, -1].mean(0).tolist(), strict=True))
    assert [share[name] for name in ("community rule level", "text score", "sign overall", "level")] == pytest.approx(
        [0.5, 0.85, 0.85, 1], abs=0.04
    )
    text, sign = (kept[:, -1, INPUTS.index(name)] for name in ("text score", "sign overall"))
    assert not torch.equal(text, sign)


def test_focal_loss():
    loss = focal_loss(torch.logit(torch.tensor([0.9, 0.9])), torch.tensor([1.0, 0.0]), 2)
    assert loss.tolist() == pytest.approx([-0.01 * np.log(0.9), -0.81 * np.log(0.1)], rel=1e-4)


def test_augmentation_keeps_the_newest_alert_and_blurs_only_its_rates():
    windows = torch.rand(16, 12, WIDTH)
    assert torch.equal(warp(windows)[:, -1], windows[:, -1])
    assert not torch.equal(warp(windows), windows)
    blurred = (add_noise(windows, 0.01) != windows).flatten(0, 1).any(0)
    assert {name for name, changed in zip(INPUTS, blurred, strict=True) if changed} == set(RHYTHM)
