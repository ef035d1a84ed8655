"""Fit the network, calibrate it, and choose its threshold."""

import copy
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import torch
from msgspec import structs
from numpy.typing import NDArray
from torch import nn
from tqdm import tqdm

from foundation.errors import InputError
from model.bundle import (
    NETWORK,
    REHEARSAL,
    TEXT_MODEL,
    WEIGHTS,
    Bundle,
    Manifest,
    assemble,
    pack_arrays,
    pack_text_model,
)
from model.features import INPUTS, POSITION
from model.settings import Settings
from model.text import TextModel
from model.training.augmentation import augment
from model.training.examples import Examples, rehearsed
from model.training.export import Calibrated, to_onnx
from model.training.network import BiLstmInformer, focal_loss
from wazuh_integration.alert import CORE_PRIOR, ORDINARY_PRIOR

Floats = NDArray[np.float64]
_REHEARSED = 1500
# Forwarding one false alarm in 2,000 costs as much as missing a twentieth of each step.
_NOISE_PRICE = 100
_LOSS_CAP = 0.5


def split(networks: Mapping[str, Examples], validate_on: Collection[str]) -> tuple[Examples, Examples]:
    """Whole networks validate. If that would leave none to train on, a random fifth of the windows has to do."""
    validation = Examples.join([networks[name] for name in validate_on])
    if others := [examples for name, examples in networks.items() if name not in validate_on]:
        training = Examples.join(others)
    else:
        held = np.random.default_rng(0).random(len(validation)) < 0.2
        training, validation = validation.take(~held), validation.take(held)
    for part, examples in (("training", training), ("validation", validation)):
        if examples.threat.all() or not examples.threat.any():
            raise InputError(f"labels: the {part} data needs both threats and false alarms. Label more alerts.")
    return training, validation


def train(
    training: Examples,
    validation: Examples,
    settings: Settings,
    data: dict[str, Any],
    text_model: TextModel,
    build: Callable[[Settings], nn.Module] = BiLstmInformer,
) -> Bundle:
    torch.manual_seed(settings.seed)
    network = build(settings)
    exercised = (training.windows.max((0, 1)) > training.windows.min((0, 1)))[_columns(INPUTS)]
    network.get_buffer("inputs.exercised").copy_(torch.from_numpy(exercised))
    epochs = fit(network, training, validation, settings)

    logits = predict(network, validation)
    scale, shift = _platt(logits, validation)
    scores = 1 / (1 + np.exp(-(logits * scale + shift)) / ORDINARY_PRIOR)
    facts = {"windows": len(training), "epochs": epochs, "parameters": sum(p.numel() for p in network.parameters())}
    manifest = Manifest(
        threshold=choose_threshold(scores, validation),
        settings=settings,
        grounds=Examples.join([training, validation]).noise_list(),
        data=data | facts,
    )
    rows = np.random.default_rng(settings.seed).choice(len(training), _REHEARSED, p=training.weights())
    rehearsal = pack_arrays(vars(training.take(np.unique(rows))))
    files = {REHEARSAL: rehearsal, TEXT_MODEL: pack_text_model(text_model)}
    return assemble(manifest, _network_files(Calibrated(network, scale, shift), manifest) | files)


def fine_tune(bundle: Bundle, verdicts: Examples) -> Bundle:
    """A few gentle epochs on the site's verdicts, mixed with first training windows so that those are not forgotten.

    Calibration, threshold and noise list stay: a few verdicts are too little to let the network hide new kinds alone.
    """
    settings = bundle.manifest.settings
    gentle = structs.replace(settings, learning_rate=settings.learning_rate / 10, epochs=3, batches_per_epoch=40)
    torch.manual_seed(settings.seed)
    calibrated = restore(bundle)
    mixed = Examples.join([rehearsed(bundle), verdicts])
    fit(calibrated.network, mixed, mixed, gentle, bundle.manifest.features)
    return assemble(bundle.manifest, bundle.files | _network_files(calibrated, bundle.manifest))


def restore(bundle: Bundle) -> Calibrated:
    """The PyTorch network that the bundle's ONNX file was exported from."""
    weights, network = bundle.arrays(WEIGHTS), BiLstmInformer(bundle.manifest.settings, bundle.manifest.features)
    scale, shift = weights.pop("calibration").tolist()
    network.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    return Calibrated(network, scale, shift).eval()


def _columns(features: tuple[str, ...]) -> list[int]:
    return [POSITION[name] for name in features]


def _network_files(calibrated: Calibrated, manifest: Manifest) -> dict[str, bytes]:
    graph = to_onnx(calibrated, manifest.settings.window, len(manifest.features))
    weights = {name: tensor.numpy() for name, tensor in calibrated.network.state_dict().items()}
    return {
        NETWORK: graph,
        WEIGHTS: pack_arrays(weights | {"calibration": np.array([calibrated.scale, calibrated.shift])}),
    }


def fit(
    network: nn.Module, training: Examples, validation: Examples, settings: Settings, features: tuple[str, ...] = INPUTS
) -> int:
    """Leaves the network at its best epoch by validation loss, and returns that epoch."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device)
    rng = np.random.default_rng(settings.seed)
    optimizer = torch.optim.AdamW(network.parameters(), settings.learning_rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, settings.epochs * settings.batches_per_epoch)
    groups, weights, validation_weights = training.groups(), training.weights(), validation.weights()
    windows = training.windows[..., _columns(features)].copy()
    by_group, sizes = groups.argsort(), np.bincount(groups)
    starts = sizes.cumsum() - sizes
    best_loss, best_epoch, best_state = np.inf, 0, {}

    with tqdm(
        total=settings.epochs * settings.batches_per_epoch, desc="Training", unit="batch", mininterval=1
    ) as progress:
        for epoch in range(1, settings.epochs + 1):
            network.train()
            for rows in rng.choice(len(training), (settings.batches_per_epoch, settings.batch_size), p=weights):
                partners = by_group[starts[groups[rows]] + rng.integers(sizes[groups[rows]])]
                own, other = (torch.from_numpy(windows[index]).to(device) / 255 for index in (rows, partners))
                # The training data has no inventory, so priors are random: the network must do well with any.
                core = torch.rand(own.shape[:2], device=device) < torch.rand(len(own), 1, device=device) - 0.5
                logits = network(
                    augment(own, other, settings.noise_variance, features),
                    torch.where(core, CORE_PRIOR, ORDINARY_PRIOR),
                )
                loss = focal_loss(
                    logits, torch.from_numpy(training.threat[rows]).to(device).float(), settings.focal_gamma
                )
                optimizer.zero_grad()
                loss.mean().backward()  # type: ignore[no-untyped-call]
                nn.utils.clip_grad_norm_(network.parameters(), 1)
                optimizer.step()
                schedule.step()
                progress.update()

            logits = torch.from_numpy(predict(network, validation, features))
            losses = focal_loss(logits, torch.from_numpy(validation.threat).double(), settings.focal_gamma)
            # Capped, or a few windows that nothing could tell apart would pick the least confident epoch.
            validation_loss = float(losses.clamp(max=_LOSS_CAP).numpy() @ validation_weights)
            progress.set_postfix(epoch=epoch, validation_loss=f"{validation_loss:.4f}")
            # While the learning rate is still high, a good epoch is luck.
            if validation_loss < best_loss or epoch <= settings.epochs // 2:
                best_loss, best_epoch, best_state = validation_loss, epoch, copy.deepcopy(network.state_dict())
            elif epoch - best_epoch >= settings.patience:
                break
    network.load_state_dict(best_state)
    return best_epoch


@torch.no_grad()
def predict(network: nn.Module, examples: Examples, features: tuple[str, ...] = INPUTS) -> Floats:
    network.eval()
    device = next(network.parameters()).device
    batches = (
        batch.to(device)
        for batch in torch.split(torch.from_numpy(examples.windows[..., _columns(features)].copy()), 512)
    )
    logits = [network(batch / 255, torch.full(batch.shape[:2], ORDINARY_PRIOR, device=device)) for batch in batches]
    return torch.cat(logits).cpu().double().numpy()


def _platt(logits: Floats, validation: Examples) -> tuple[float, float]:
    """Focal loss leaves scores timid. This scales them to chances, for labels that are equally likely beforehand."""
    # Soft targets keep the fit finite when validation is perfectly separated.
    target = torch.from_numpy(np.where(validation.threat, 0.999, 0.001))
    weight, z = torch.from_numpy(validation.weights()), torch.from_numpy(logits)
    line = torch.zeros(2, dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([line], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = nn.functional.binary_cross_entropy_with_logits(
            z * line[0].exp() + line[1], target, weight, reduction="sum"
        )
        total.backward()  # type: ignore[no-untyped-call]
        return total

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    log_scale, shift = line.tolist()
    return float(np.exp(log_scale)), shift


def choose_threshold(scores: Floats, validation: Examples) -> float:
    """The cheapest mix of missed threats and noise, by attack step, by kind of false alarm and by volume."""
    # Scores are calibrated for equally likely labels and threats are the rarer, so less than a half is never right.
    # The top leaves room for an attack that looks less clear than those of the validation network.
    candidates = np.arange(0.5, 0.801, 0.01)
    forwarded = scores[:, None] >= candidates
    threat = validation.threat
    missed = np.mean([1 - forwarded[validation.step == step].mean(0) for step in np.unique(validation.step[threat])], 0)
    noise = np.mean(
        [forwarded[~threat & (validation.kind == kind)].mean(0) for kind in np.unique(validation.kind[~threat])], 0
    )
    rate = validation.stands_for[~threat] @ forwarded[~threat] / max(validation.stands_for[~threat].sum(), 1)
    cost = missed + noise + _NOISE_PRICE * rate
    # The middle of the flat bottom carries over to other networks better than its lowest point.
    return round(float(np.median(candidates[cost <= cost.min() + 0.005])), 3)
