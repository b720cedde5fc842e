"""Fits the head that tells pavement, crossing and road apart. It takes about 15 minutes on one core.

python scripts/fit_surfaces [--out FILE] [--towns N] [--set perception.ground_model=NAME]

It sees simulated streets alone, so the weights carry no other licence than this project's.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from views import views

from preact_nav_core.devices import torch
from preact_nav_core.perception.networks import Networks
from preact_nav_core.perception.surfaces import BUILT_IN_HEAD, Named, patches_of
from preact_nav_core.settings import load_settings

VIEWS_PER_TOWN, PATCHES_PER_VIEW = 16, 200
NEAR_M = 11.5
OTHER_PATCHES_WEIGHT = 0.2  # against those of near ground
HIDDEN, STEPS, BATCH, LEARNING_RATE = 64, 1500, 512, 2e-3
# By trial on development photographs: less fits the simulator better, and them worse.
NOISE, DROPOUT, WEIGHT_DECAY = 0.9, 0.2, 0.1


def samples(camera, rgb, labels, encoder, rng):
    """Some patches' features, and the share of each surface in them."""
    patches = patches_of(rgb, camera, encoder)
    rows, columns = patches.features.shape[:2]

    def by_patch(mask):
        below = mask[patches.top * len(mask) // patches.camera.height :].astype(np.float32)
        return cv2.resize(below, (columns, rows), interpolation=cv2.INTER_AREA).ravel()

    is_near = np.linalg.norm(patches.camera.ground_points(patches.camera.pixels), axis=-1) < NEAR_M
    weights = np.maximum(by_patch(is_near), OTHER_PATCHES_WEIGHT).astype(float)
    chosen = rng.choice(len(weights), min(PATCHES_PER_VIEW, len(weights)), replace=False, p=weights / weights.sum())
    shares = np.column_stack([by_patch(labels == surface) for surface in Named])
    return patches.features.reshape(rows * columns, -1)[chosen], shares[chosen]


def fitted(features, shares):
    torch.manual_seed(0)
    features, shares = torch.from_numpy(features), torch.from_numpy(shares)
    mean, spread = features.mean(dim=0), features.std(dim=0).mean()
    hidden, last = torch.nn.Linear(features.shape[1], HIDDEN), torch.nn.Linear(HIDDEN, len(Named))
    head = torch.nn.Sequential(hidden, torch.nn.ReLU(), torch.nn.Dropout(DROPOUT), last)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=STEPS)
    for batch in torch.randint(len(features), (STEPS, BATCH)):
        scaled = (features[batch] - mean) / spread
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(head(scaled + NOISE * torch.randn_like(scaled)), shares[batch]).backward()
        optimiser.step()
        schedule.step()

    weights = hidden.weight.T / spread
    arrays = {"hidden_weights": weights, "hidden_bias": hidden.bias - mean @ weights}
    arrays |= {"weights": last.weight.T, "bias": last.bias}
    return {name: each.detach().numpy() for name, each in arrays.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=BUILT_IN_HEAD)
    parser.add_argument("--towns", type=int, default=40, help="development seeds, from 0")
    parser.add_argument("--set", action="append", default=[], dest="pairs")
    arguments = parser.parse_args()
    settings = load_settings("cpu", arguments.pairs)
    encoder, rng = Networks(settings).encoder(), np.random.default_rng(0)

    taken = []
    for seed in range(arguments.towns):
        taken += [samples(*view, encoder, rng) for view in views(seed, VIEWS_PER_TOWN)]
        print(f"Town {seed + 1} of {arguments.towns}", flush=True)
    np.savez(arguments.out, **fitted(*map(np.vstack, zip(*taken, strict=True))))


if __name__ == "__main__":
    main()
