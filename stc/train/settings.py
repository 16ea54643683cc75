"""The settings that all training recipes share. recipes/training.toml explains them."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from stc.core.recipes import Amount, Chance, Settings

Positive = Annotated[int, Field(ge=1)]
Batched = Annotated[int, Field(ge=1, le=16_384)]


class OptimiserSettings(Settings):
    method: Literal["muon", "adam", "adadelta"]
    muon_rate: Amount
    adam_rate: Amount
    adadelta_rate: Amount
    rho: Chance
    weight_decay: Amount
    clip: Amount
    warmup: Positive
    decay: Chance


class TrainSettings(Settings):
    base: str
    seed: int = 0
    data: list[str] = Field(default_factory=list)
    val: list[str] = Field(default_factory=list)
    init: str = ""
    weights: list[Annotated[float, Field(gt=0)]]
    steps: Positive
    accumulate: Batched
    replay_mb: Amount
    precision: Literal["auto", "float32", "bfloat16", "float16"]
    keep: Literal["last", "best"]
    validate_every: Positive
    validation_size: Annotated[int, Field(ge=1, le=1_000_000)]
    checkpoint_minutes: Amount
    holdout: Annotated[Chance, Field(lt=1)]
    real_share: Chance
    optimiser: OptimiserSettings
    network: Any

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        if self.weights and len(self.weights) != len(self.data):
            raise ValueError(f"weights needs one number for each --data set, and there are {len(self.data)}")
        return self
