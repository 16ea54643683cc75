"""The arguments of each network, with their limits. The training recipes explain them."""

from typing import Annotated

from pydantic import Field

from stc.core.recipes import Chance, Settings

Width = Annotated[int, Field(ge=1, le=4096)]
Depth = Annotated[int, Field(ge=0, le=64)]


class RecognizerShape(Settings):
    channels: Annotated[list[Width], Field(min_length=3, max_length=3)]
    depths: Annotated[list[Depth], Field(min_length=3, max_length=3)]
    width: Width
    embedding: Width


class DetectorShape(Settings):
    widths: Annotated[list[Width], Field(min_length=4, max_length=4)]


class TpsShape(Settings):
    fiducials: Annotated[int, Field(ge=4, le=100, multiple_of=2)]
    channels: Annotated[int, Field(ge=16, le=2048, multiple_of=16)]
    hidden: Width
    height: Annotated[int, Field(ge=32, le=256)]
    width: Annotated[int, Field(ge=32, le=2048)]


class SpotterShape(Settings):
    alpha: Annotated[Chance, Field(le=0.75)]
    width: Annotated[int, Field(ge=4, le=256)]
    depths: Annotated[list[Annotated[Depth, Field(ge=1)]], Field(min_length=4, max_length=4)]
    pyramid: Width
    box_hidden: Width
    proposals: Width
    region: Annotated[list[Annotated[int, Field(ge=4, le=256, multiple_of=4)]], Field(min_length=2, max_length=2)]
    hidden: Width
    window: Annotated[int, Field(ge=0)]
