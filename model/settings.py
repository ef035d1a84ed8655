"""The sizes and training settings of a network, stored with its weights."""

from msgspec import Struct


class Settings(Struct, frozen=True):
    window: int
    width: int
    fusion_hidden: int
    lstm_hidden: int
    lstm_layers: int
    stacks: int
    heads: int
    top_share: float = 0.2
    learning_rate: float = 1e-4
    batch_size: int = 256
    epochs: int = 100
    batches_per_epoch: int = 100
    patience: int = 10
    noise_variance: float = 0.01
    focal_gamma: float = 2.0
    seed: int = 0


PRESETS = {
    "compact": Settings(
        window=4,
        width=32,
        fusion_hidden=32,
        lstm_hidden=16,
        lstm_layers=1,
        stacks=2,
        heads=2,
        learning_rate=3e-3,
        epochs=20,
        patience=5,
    ),
    # Table 1 of the paper.
    "paper": Settings(window=60, width=256, fusion_hidden=128, lstm_hidden=256, lstm_layers=2, stacks=3, heads=8),
}
LONGEST_WINDOW = max(settings.window for settings in PRESETS.values())
