"""Homogeneous Texture: the energy of 30 Gabor channels.

Like the reference software, it looks only at the green channel of the top left 128×128 pixels.
"""

import numpy as np
from numpy.typing import NDArray

from retrieval.vision.mpeg7.pixels import Pixels, enlarged_to, kernel
from retrieval.vision.mpeg7.tables import TEXTURE_MAX, TEXTURE_MIN

Reals = NDArray[np.float64]

_SIDE = 128
_PADDED = 3 * _SIDE
_DEGREES, _RADII = np.arange(180), np.arange(1, 64)
_SAMPLES = 180 * 64  # The reference software counts the radius 0, which adds nothing.

_ACROSS = 3 * _RADII * np.sin(np.radians(_DEGREES))[:, None]
_DOWN = 3 * _RADII * np.cos(np.radians(_DEGREES))[:, None]

# The origin belongs at the patch's centre, which turns each frequency by this against the last.
_TURN = np.exp(2j * np.pi * (_SIDE // 2) / _PADDED)

# Squared Gaussian responses: [direction, degree] and [band, radius].
_DIRECTIONS = 4.0 ** -((((_DEGREES + 90 - 30 * np.arange(6)[:, None]) % 180 - 89.5) / 15) ** 2)
_HALF_WIDTHS = 2.0 ** np.arange(5)[:, None]
_BANDS = 4.0 ** -(((_RADII - (3 * _HALF_WIDTHS - 1.5)) / _HALF_WIDTHS) ** 2)


def homogeneous_texture(pixels: Pixels) -> NDArray[np.uint8]:
    """Codes of an (H, W, 3) picture: mean, deviation, 30 energies, 30 energy deviations."""
    patch = enlarged_to(pixels[..., 1], _SIDE, keep=_SIDE).astype(np.float64)
    power = _polar_power(patch)
    energy = _BANDS @ power.T @ _DIRECTIONS.T / _SAMPLES
    squares = _BANDS**2 @ power.T**2 @ _DIRECTIONS.T**2 / _SAMPLES
    deviation = np.sqrt(squares - energy**2)
    values = np.append([patch.mean(), patch.std()], np.log1p([energy, deviation]))
    return (
        ((values - TEXTURE_MIN) / (TEXTURE_MAX - TEXTURE_MIN) * 255).clip(0, 255).astype(np.uint8)
    )


def _polar_power(patch: Reals) -> Reals:
    """The power spectra of the patch's Radon projections: [degree, radius]."""
    rows = np.fft.rfft(patch, _PADDED)
    spectrum = np.zeros((rows.shape[1], _PADDED), np.complex128)
    spectrum[:, :_SIDE] = rows.T
    np.fft.fft(spectrum, out=spectrum)
    power = np.empty(_ACROSS.shape)
    _sample_power(spectrum, _ACROSS, _DOWN, power)
    return power * (_RADII**2 / 16)


@kernel
def _sample_power(
    spectrum: NDArray[np.complex128],
    across: Reals,
    down: Reals,
    power: Reals,
) -> None:
    """Interpolate bilinearly. Only the phase between neighbours counts towards a power."""
    for degree in range(power.shape[0]):
        for radius in range(power.shape[1]):
            x, y = across[degree, radius], down[degree, radius]
            p, q = int(x), int(np.floor(y))
            below, right = y - q, x - p
            near = (1 - below) * spectrum[p, q] + below * _TURN * spectrum[p, q + 1]
            far = (1 - below) * spectrum[p + 1, q] + below * _TURN * spectrum[p + 1, q + 1]
            sample = (1 - right) * near + right * _TURN * far
            power[degree, radius] = sample.real**2 + sample.imag**2
