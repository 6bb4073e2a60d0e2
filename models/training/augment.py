"""Make clean font renderings look like other designs, small bitmaps and scans."""

from __future__ import annotations

from enum import IntEnum

import torch
from torch import Tensor
from torch.nn import functional as F

_CHUNK = 4
"""Images that are resampled to the same size, so that each resampling is one call."""


class Look(IntEnum):
    CLEAN = 0
    SMALL = 1
    SCAN = 2


def augment(grey: Tensor, looks: Tensor) -> Tensor:
    """(N, size, size) bytes and a `Look` for each, to the networks' (N, 1, size, size)."""
    ink = _reweigh(_warp(1 - grey[:, None].float() / 255, looks == Look.SCAN))
    for look, roughen in ((Look.SMALL, _shrink), (Look.SCAN, _scan)):
        for chunk in (looks == look).nonzero()[:, 0].split(_CHUNK):
            if len(chunk):
                ink[chunk] = _resize(roughen(ink[chunk]), ink.shape[-1], "bicubic")
    # The normaliser stretches ink to black, so paleness never reaches a network.
    darkest = ink.amax((1, 2, 3), keepdim=True).clamp(0.05, 1) * _each(ink, 0.85, 1)
    return 1 - 2 * (ink / darkest).clamp(0, 1)


def _each(ink: Tensor, low: float, high: float) -> Tensor:
    """A random number for each image."""
    return torch.empty(len(ink), 1, 1, 1, device=ink.device).uniform_(low, high)


def _resize(ink: Tensor, size: int, mode: str = "bilinear") -> Tensor:
    return F.interpolate(ink, (size, size), mode=mode, antialias=size < ink.shape[-1])


def _waves(ink: Tensor, knots: int, channels: int = 1) -> Tensor:
    """Smooth noise the size of the images."""
    return _resize(torch.randn(len(ink), channels, knots, knots, device=ink.device), ink.shape[-1])


def _warp(ink: Tensor, rough: Tensor) -> Tensor:
    strength = 1 + rough.view(-1, 1, 1).float()
    noise = torch.randn(len(ink), 2, 3, device=ink.device) * strength
    affine = torch.eye(2, 3, device=ink.device) + noise * 0.012
    # Ink always spans the box one way, and may fall short of it the other.
    squeeze = (torch.randn(len(ink), device=ink.device) * 0.06 * strength.flatten()).clamp(
        -0.3, 0.3
    )
    affine[:, 0, 0] += squeeze.relu()
    affine[:, 1, 1] += (-squeeze).relu()
    grid = F.affine_grid(affine, list(ink.shape), align_corners=False)
    drift = _waves(ink, 5, 2).permute(0, 2, 3, 1) * _each(ink, 0, 0.026) * strength[..., None]
    return F.grid_sample(ink, grid + drift, align_corners=False)


def _reweigh(ink: Tensor) -> Tensor:
    """Vary the weight of strokes, and the contrast between thick ones and hairlines."""
    padded = F.pad(ink, (1, 0, 1, 0))
    wider = torch.maximum(ink, padded[..., 1:, :-1] * _each(ink, -1, 1.5).clamp(0, 1))
    taller = torch.maximum(wider, padded[..., :-1, 1:] * _each(ink, -1, 1.5).clamp(0, 1))
    return (taller + 1e-4) ** _each(ink, -0.4, 0.5).exp()


def _shrink(ink: Tensor) -> Tensor:
    size = round(15 * 3 ** float(torch.rand(())))
    return (_resize(ink, size) + 1e-4) ** _each(ink, -0.1, 0.5).exp()


def _scan(ink: Tensor) -> Tensor:
    """Ink that spread or starved unevenly, cut to one bit."""
    ink = _resize(ink, int(torch.randint(30, 60, ())))
    ink = torch.lerp(ink, F.avg_pool2d(ink, 3, 1, 1), _each(ink, 0, 0.8))
    ink = ink / ink.amax((1, 2, 3), keepdim=True).clamp(min=0.05)
    grain = _waves(ink, 18) * _each(ink, 0.03, 0.16) + torch.randn_like(ink) * _each(ink, 0, 0.08)
    # A dense glyph is cut higher, or it would clog past reading.
    level = _each(ink, 0.02, 0.32) + 0.62 * ink.mean((1, 2, 3), keepdim=True)
    threshold = level * (_waves(ink, 5) * 0.22).exp()
    return (ink + grain * (ink * 4 + 0.3).clamp(max=1) > threshold).float()
