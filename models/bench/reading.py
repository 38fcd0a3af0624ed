"""What a pair of images says: its inclusions, where light reached, and whether it explains the scan."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from models.bench.scan import PIXELS, Ring, in_noise_units, log_ratio, strength
from models.bench.solver import COARSE, optical_solver
from models.profiles.bench import BenchProfile

_FAINTEST = 1.2  # contrast
_TEST_AREA_MM2 = np.pi * 6**2  # of the absorber, at twice the background, that a seen region would reveal


@dataclass(frozen=True)
class Finding:
    centre: complex  # mm
    diameter_mm: float
    contrasts: tuple[float, float]

    def __str__(self) -> str:
        return (
            f"({self.centre.real:z.0f}, {self.centre.imag:z.0f}) mm, {self.diameter_mm:.0f} mm across, "
            f"μa × {self.contrasts[0]:.1f}, μs′ × {self.contrasts[1]:.1f}"
        )


def background(images: np.ndarray) -> np.ndarray:
    return np.nanpercentile(images, 35, axis=(1, 2))


def find_inclusions(images: np.ndarray, ring: Ring) -> list[Finding]:
    """The strongest first. An inclusion ends where it falls to half its own peak."""
    contrast = np.nan_to_num(images / (background(images)[:, None, None] + 1e-12), nan=1)
    height = np.maximum(contrast, 1 / np.maximum(contrast, 0.1)).max(axis=0) - 1
    points = PIXELS * ring.radii.real
    findings, taken = list[Finding](), np.zeros(height.shape, bool)
    peaks = np.argwhere(
        (height == ndimage.maximum_filter(height, 7)) & (height > max(_FAINTEST - 1, 0.15 * height.max()))
    )
    for peak in sorted(map(tuple, peaks), key=lambda peak: -height[peak])[:12]:
        labels = ndimage.label(height > height[peak] / 2)[0]
        region = labels == labels[peak]
        if region.sum() >= 5 and not (region & taken).any():
            taken |= region
            core = region & (height > 0.7 * height[peak])
            centre = complex(np.average(points[region], weights=height[region]))
            mua, musp = contrast[:, core].mean(axis=1).tolist()
            findings.append(Finding(centre, ring.diameter_mm / 32 * np.sqrt(region.sum() / np.pi), (mua, musp)))
    return findings[:4]


def sample(images: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Bilinear values at points in units of the larger radius; outside, the nearest inside counts."""
    nearest = ndimage.distance_transform_edt(np.isnan(images[0]), return_distances=False, return_indices=True)
    places = [31.5 - 32 * pixels.imag, 31.5 + 32 * pixels.real]
    return np.array(
        [ndimage.map_coordinates(image[tuple(nearest)], places, order=1, mode="nearest") for image in images]
    )


def circular_profile(images: np.ndarray, ring: Ring, radius_mm: float) -> np.ndarray:
    """(2, 181): both images from 0° to 360°, anticlockwise from +x, on a circle about the centre."""
    return sample(images, radius_mm / ring.radii.real * np.exp(1j * np.linspace(0, 2 * np.pi, 181)))


def misfit(images: np.ndarray, ring: Ring, readings: np.ndarray, weights: np.ndarray, refractive_index: float) -> float:
    """The median size of the log ratio of the scan to what the images predict."""
    solver = optical_solver(refractive_index)
    mua, musp = np.maximum(sample(images, ring.to_mm(solver.points) / ring.radii.real), 1e-4)
    modelled = solver.readings(ring, mua, musp, max(0.1, background(images)[1]))
    return float(np.median(np.abs(log_ratio(readings, modelled))[weights > 0]))


def seen(images: np.ndarray, ring: Ring, weights: np.ndarray, profile: BenchProfile) -> np.ndarray:
    """The pixels at which a small absorber would change the usable readings by three times their noise."""
    solver = optical_solver(profile.refractive_index, COARSE)
    (mua, musp) = np.maximum(background(images), (1e-4, 0.1))
    expected, jacobian, _ = solver.linearise(ring, mua, musp, musp)
    slopes = in_noise_units(
        jacobian, np.minimum(weights, strength(expected, profile.noise_floor))
    )  # noise sees nothing
    density = np.linalg.norm(slopes, axis=0) / (solver.areas * ring.radii.real * ring.radii.imag)
    corners = solver.triangles.ravel()
    nodal = np.bincount(corners, np.repeat(np.log(density * mua * _TEST_AREA_MM2 + 1e-12), 3)) / np.bincount(corners)
    # Light dips away from the rim between fibres, and an absorber of that size spans the dip.
    signal = np.full(PIXELS.shape, -np.inf)
    signal[ring.mask] = solver.interpolation(ring.to_disc(PIXELS[ring.mask])) @ nodal
    return ring.mask & (ndimage.maximum_filter(signal, 3) > np.log(3))
