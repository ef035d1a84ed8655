"""Other networks with the same inputs and training as ours, for comparison."""

import torch
from msgspec import structs
from torch import Tensor, nn

from benchmarks.folds import OURS
from model.features import INPUTS
from model.settings import Settings
from model.training.network import BiLstmInformer, Inputs, LongTerm, ShortTerm

LOGISTIC = "Logistic regression"


class Logistic(nn.Module):
    """On the features of the newest alert."""

    def __init__(self) -> None:
        super().__init__()
        self.inputs, self.output = nn.Module(), nn.Linear(len(INPUTS), 1)
        self.inputs.register_buffer("exercised", torch.ones(len(INPUTS)))

    def forward(self, features: Tensor, priors: Tensor) -> Tensor:
        # The factor lets it learn as fast as the deeper networks do at the same learning rate.
        return 4 * self.output(features[:, -1] * self.inputs.exercised)[:, 0] + priors[:, 0] * 0


class Rival(nn.Module):
    """The same inputs and output around another encoder, widened to about as many parameters as the whole network."""

    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__()
        self.name, self.inputs, width = name, Inputs(settings), settings.width
        if "attention" not in name:
            self.inputs.fusion = nn.Identity()
        self.convolution = nn.Conv1d(width, 64, 3, padding=1) if name == "LSTM-CNN" else None
        if name == "Basic Informer":
            self.widen, self.encoder, width = nn.Linear(width, 46), LongTerm(structs.replace(settings, width=46)), 46
        elif name.startswith("BiLSTM"):
            self.encoder = ShortTerm(settings)
        else:
            width = {"LSTM": 74, "GRU": 87, "LSTM-CNN": 54}[name]
            self.encoder = (nn.GRU if name == "GRU" else nn.LSTM)(
                64 if self.convolution else settings.width, width, batch_first=True
            )
        self.output = nn.Linear(width, 1)

    def forward(self, features: Tensor, priors: Tensor) -> Tensor:
        x = self.inputs(features)
        if self.convolution:
            x = self.convolution(x.transpose(1, 2)).relu().transpose(1, 2)
        if self.name == "Basic Informer":
            # Priors stay an input of the graph, and steer nothing.
            return self.output(self.encoder(self.widen(x), priors * 0 + 1))[:, 0]
        last = self.encoder(x) if self.name.startswith("BiLSTM") else self.encoder(x)[0][:, -1]
        return self.output(last)[:, 0] + priors[:, 0] * 0


def build(name: str, settings: Settings) -> nn.Module:
    if name == LOGISTIC:
        return Logistic()
    if not name.startswith(OURS):
        return Rival(name, settings)
    network = BiLstmInformer(settings)
    if "without" in name:
        network.inputs.fusion = nn.Identity()
    return network
