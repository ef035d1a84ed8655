"""Windows in, scores out."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from foundation.errors import InputError
from model.bundle import NETWORK, Bundle
from model.features import POSITION, WIDTH
from model.runtime import CUDA, Device, open_session
from model.site_model import Case, SiteModel, has_site_model
from wazuh_integration.alert import CORE_PRIOR, ORDINARY_PRIOR

Steps = NDArray[np.uint8]
Floats = NDArray[np.float32]

# Vector kernels round the tail of an array differently. Padding leaves no tail, so batch size changes no score.
_PAD_TO = 8
# On a CPU, the intermediate tensors of this many windows stay in the cache.
_CPU_CHUNK, _GPU_CHUNK = 256, 2048


class Score(Struct, frozen=True, gc=False):
    # The network's score with the prior applied, and that score as the site model refines it.
    network: float
    refined: float
    # Verdicts have taught the site model that this dedup key is a threat.
    taught_as_threat: bool = False


class Scorer:
    def __init__(self, bundle: Bundle, device: Device = "auto", threads: int = 1) -> None:
        self.bundle = bundle
        self.window = bundle.manifest.settings.window
        # The network's inputs, as runs of neighbouring columns, which are much quicker to copy than single ones.
        columns = np.array([POSITION[name] for name in bundle.manifest.features])
        self._runs = [
            slice(run[0], run[-1] + 1) for run in np.split(columns, np.flatnonzero(np.diff(columns) != 1) + 1)
        ]
        self._session = open_session(bundle.files[NETWORK], device, threads)
        self.site_model = SiteModel(bundle) if has_site_model(bundle) else None
        self._chunk = _CPU_CHUNK
        try:
            self.scores([bytes(self.window * (WIDTH + 1))])
        except Exception as error:  # The runtime's exceptions share no base class.
            raise InputError(
                f"model: the network does not fit `settings` in its manifest ({error}). Train it again."
            ) from None
        if self.provider == CUDA:
            self._chunk = _GPU_CHUNK
        elif device == "cuda":
            raise InputError(
                "`device` is cuda, but ONNX Runtime runs on the CPU here. Install the NVIDIA driver and "
                "onnxruntime-gpu[cuda,cudnn] in place of onnxruntime, or set `device: auto`."
            )

    @property
    def provider(self) -> str:
        return str(self._session.get_providers()[0])

    def judge(self, windows: Sequence[bytes], cases: Sequence[Case], threshold: float) -> list[Score]:
        """`cases` are needed only where there is a site model."""
        scores, site = self.scores(windows) if windows else [], self.site_model
        if site is None:
            return list(map(Score, scores, scores))
        return [
            Score(score, refined, site.memory.knows_threat(case))
            for case, score, refined in zip(cases, scores, site.refine(cases, scores, threshold), strict=True)
        ]

    def scores(self, windows: Sequence[bytes]) -> list[float]:
        """The chance of a threat for the newest alert of each window, with its prior applied."""
        steps = np.frombuffer(b"".join(windows), np.uint8).reshape(len(windows), self.window, WIDTH + 1)
        core = steps[:, :, WIDTH] > 0
        equal = np.full(core.shape, ORDINARY_PRIOR, np.float32)
        logits = self.logits(steps, equal)
        # The ranking of queries can move the logit either way, and an inventory must never lower a score.
        mixed = core.any(1) & ~core.all(1)
        if mixed.any():
            priors = np.where(core[mixed], np.float32(CORE_PRIOR), equal[mixed])
            logits[mixed] = np.maximum(logits[mixed], self.logits(steps[mixed], priors))
        if not np.isfinite(logits).all():
            raise FloatingPointError("the network returned a score that is not a number")
        odds = np.exp(logits.astype(np.float64).clip(-30, 30)) * np.where(core[:, -1], CORE_PRIOR, ORDINARY_PRIOR)
        scores: list[float] = (odds / (1 + odds)).round(6).tolist()
        return scores

    def logits(self, steps: Steps, priors: Floats) -> Floats:
        count = len(steps)
        features = np.concatenate([steps[:, :, run] for run in self._runs], 2)
        if count % _PAD_TO:
            rows = np.minimum(np.arange(count + -count % _PAD_TO), count - 1)
            features, priors = features[rows], priors[rows]
        logits = np.empty(len(features), np.float32)
        for start in range(0, count, self._chunk):
            chunk = slice(start, start + self._chunk)
            logits[chunk] = self._session.run(None, {"features": features[chunk], "priors": priors[chunk]})[0]
        return logits[:count]
