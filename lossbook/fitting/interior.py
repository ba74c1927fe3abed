"""The least mean of each sample's highest plane, by Mehrotra's interior-point method.

Each sample has a height that clears every plane by some `slack`, and a `mix` of the planes that
sums to 1. At the minimum mix × slack is 0, and the mixed slopes cancel over the samples.
In `einsum`, j counts planes, k outputs and n samples.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from .._engine.inputs import Array
from .design import Design, scaled
from .problem import Problem


def interior_path(
    problem: Problem, theta: Array, slopes: Array, gaps: Array, barrier: float, radius: float
) -> Iterator[tuple[Array, Array, float]]:
    """Start at θ, where the planes lie `gaps` below some height, with a slack of `barrier`.

    In directions that the planes leave open, a leash keeps the scores' steps to about `radius`.
    Each step yields θ, the mix, and the doubt: how far the value might still fall.
    """
    design = problem.design
    slack = gaps - gaps.min(axis=0) + barrier
    mix = 1 / slack / (1 / slack).sum(axis=0)
    doubt = (mix * slack).sum(axis=0) @ design.shares
    for _ in range(500):
        ratio = mix / slack
        whole = ratio.sum(axis=0)
        spread = slopes - np.einsum("jn,jkn->kn", ratio / whole, slopes)
        leash = design.gram * (doubt / radius / radius)
        hessian, size = scaled(_hessian(design, ratio, spread, design.penalty + leash))
        if not np.isfinite(hessian).all():
            return
        mixed = np.einsum("jn,jkn->kn", mix, slopes)
        pull = theta @ design.penalty

        # Newton's step aims first at mix × slack = 0, and then at what that showed to be in reach.
        aim, share = -mix, 1.0
        for is_final in (False, True):
            gradient = design.gradient(mixed + np.einsum("jn,jkn->kn", aim, spread)) + pull
            step = np.linalg.solve(hessian, -gradient.ravel() / size) / size
            step = problem.tidy(step.reshape(theta.shape))
            d_slack = aim.sum(axis=0) / whole - np.einsum("jkn,kn->jn", spread, design.scores(step))
            d_mix = aim - ratio * d_slack
            length = share / max(-(d_slack / slack).min(), -(d_mix / mix).min(), share)
            new_slack, new_mix = slack + length * d_slack, mix + length * d_mix
            new_doubt = (new_mix * new_slack).sum(axis=0) @ design.shares
            if not is_final:
                target = doubt / len(mix) * max((new_doubt / doubt) ** 3, 1e-3)
                aim = (target - length * d_mix * d_slack) / slack - mix
                share = (
                    0.9 + 0.099 * length
                )  # of the way to the nearest 0: less, if it is hard going
        theta, slack, mix, doubt = theta + length * step, new_slack, new_mix, new_doubt
        yield theta, mix, doubt


def _hessian(design: Design, ratio: Array, spread: Array, penalty: Array) -> Array:
    """One matrix over all outputs' parameters. A sample curves as its planes' slopes spread."""
    outputs, width = spread.shape[1], len(design.gram)
    blocks = np.empty((outputs, width, outputs, width))
    for k, m in itertools.combinations_with_replacement(range(outputs), 2):
        gram = design.weighted_gram((ratio * spread[:, k] * spread[:, m]).sum(axis=0))
        blocks[k, :, m] = blocks[m, :, k] = gram + penalty if k == m else gram
    return blocks.reshape(outputs * width, -1)
