"""The image scores of Sensors 23(18), 7774, with the usual definitions of PSNR and SSIM."""

import numpy as np

from models.profiles.belt import BeltProfile

DATA_RANGE = 1.4  # S/m


def image_scores(pixels: np.ndarray, truth: np.ndarray, profile: BeltProfile) -> dict[str, np.ndarray]:
    """For each frame, over the pixels inside. RMSE is in units of σ/(ωε0); SSIM has a 7 × 7 uniform window."""
    from skimage.metrics import structural_similarity

    error = np.sqrt(np.mean((pixels - truth) ** 2, axis=1))
    mask = profile.outline.mask()
    images = (np.nan_to_num(profile.outline.to_images(each)) for each in (pixels, truth))
    similarity = [
        structural_similarity(*pair, data_range=DATA_RANGE, full=True)[1][mask].mean()
        for pair in zip(*images, strict=True)
    ]
    first, second = (each - each.mean(axis=1, keepdims=True) for each in (pixels, truth))
    return {
        "RMSE": profile.loss_per_siemens * error,
        "PSNR": 20 * np.log10(DATA_RANGE / error),
        "SSIM": np.array(similarity),
        "CC": np.vecdot(first, second) / (np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1) + 1e-12),
    }
