"""Time `fit` beside scikit-learn's quickest way of reaching the same objective."""

import argparse
import sys
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn import linear_model as linear
from sklearn import svm
from threadpoolctl import threadpool_limits

import lossbook as lb
from lossbook import datasets
from tools.benchmarks.timing import Call, duration, publish, race, verdict

GAP = 1e-6  # how far above lossbook's objective, relatively, a peer may stop
TOLERANCES = [10.0**-k for k in range(1, 11)]
SOFTMAX = lb.categorical_cross_entropy_with_logits

Solvers = dict[str, Call]  # each makes an estimator, given `tol`


@dataclass(frozen=True)
class Task:
    label: str
    loss: lb.Loss
    x: Any
    y: Any
    l2: float = 0.0
    intercept: bool = True

    def objective(self, coefficients: Any, intercept: Any) -> float:
        scores = (self.x @ coefficients + intercept).squeeze()
        return float(self.loss(self.y, scores) + self.l2 / 2 * np.sum(coefficients**2))


def made(label: str, loss: lb.Loss, n: int, columns: int, seed: int, **options: Any) -> Task:
    """Correlated columns of unit variance, and a noisy truth of the kind that the loss takes."""
    rng = np.random.default_rng(seed)
    x = 0.8 * rng.standard_normal((n, columns)) + 0.6 * rng.standard_normal((n, 1))
    signals = x @ rng.standard_normal((columns, 5)) / np.sqrt(columns)
    if loss.per_class:
        y = (signals + rng.gumbel(size=signals.shape)).argmax(axis=1)
    elif isinstance(loss.truth, lb.Labels):
        y = np.sign(2 * signals[:, 0] + rng.logistic(size=n))
    elif isinstance(loss, lb.Tweedie):
        y = rng.poisson(np.exp(signals[:, 0] / 2)) * rng.gamma(2, 0.5, n) ** (loss.power - 1)
    else:
        y = signals[:, 0] + rng.standard_t(4, n)
    return Task(label, loss, x, y, **options)


def tasks(seed: int) -> Iterator[Task]:
    cancer, digits, engel = datasets.breast_cancer(), datasets.digits(), datasets.engel()
    survey, visits = datasets.anes96(), datasets.rand_hie()
    tumours = (cancer.X - cancer.X.mean(axis=0)) / cancer.X.std(axis=0), 2 * cancer.y - 1
    yield Task("quantile, Engel", lb.Quantile(0.9), engel.X, engel.y)
    yield Task("logistic, breast cancer", lb.logistic, *tumours, l2=0.01)
    yield Task("hinge, breast cancer", lb.hinge, *tumours, l2=0.01)
    yield Task("softmax, ANES", SOFTMAX, survey.X, survey.y)
    yield Task("softmax, digits", SOFTMAX, digits.X / 16, digits.y, l2=0.001)
    yield Task("Poisson, RAND", lb.poisson, visits.X, visits.y)
    for n, columns in (200, 5), (100_000, 40):
        task = partial(made, n=n, columns=columns, seed=seed)
        yield task("least squares", lb.mse)
        yield task("logistic", lb.logistic, l2=1e-4)
        yield task("softmax", SOFTMAX, l2=1e-4)
        yield task("Tweedie", lb.Tweedie(1.5))
        yield task("squared hinge", lb.squared_hinge, l2=1e-3, intercept=False)
        yield task("hinge", lb.hinge, l2=1e-3, intercept=False)
        yield task("quantile", lb.Quantile(0.7), n=min(n, 5000), columns=min(columns, 10))


def solvers(task: Task) -> Solvers:
    """Each of scikit-learn's estimators that minimises the task's own objective."""
    loss, n = task.loss, len(task.y)
    inverse = 1 / (task.l2 * n) if task.l2 else np.inf

    def each(make: Call, *names: str, **options: Any) -> Solvers:
        return {name: partial(make, solver=name, max_iter=2000, **options) for name in names}

    if loss == lb.mse:
        ridge = each(linear.Ridge, "cholesky", "lsqr", "sparse_cg", alpha=0)
        return {"LinearRegression": linear.LinearRegression, **ridge}
    if isinstance(loss, lb.Quantile):
        exact = partial(linear.QuantileRegressor, quantile=loss.tau, alpha=0)
        return {"highs": lambda tol: exact(), "highs-ipm": lambda tol: exact(solver="highs-ipm")}
    if isinstance(loss, lb.Tweedie):
        glm = partial(linear.TweedieRegressor, power=loss.power, alpha=0, link="log")
        return each(glm, "lbfgs", "newton-cholesky")
    if loss in (lb.logistic, SOFTMAX):
        return each(linear.LogisticRegression, "lbfgs", "newton-cholesky", "newton-cg", C=inverse)
    if task.intercept:  # liblinear would penalise it
        return {"SVC": partial(svm.SVC, kernel="linear", C=inverse)}
    options = {"loss": loss.name, "C": inverse, "fit_intercept": False, "max_iter": 100_000}
    return {"liblinear": partial(svm.LinearSVC, random_state=0, **options)}


def contenders(task: Task) -> dict[str, Call]:
    """lossbook, and each solver that gets within GAP of it, at the loosest tolerance that does."""
    ours = partial(lb.fit, task.loss, task.x, task.y, l2=task.l2, intercept=task.intercept)
    model = ours()
    target, calls, seconds = task.objective(model.coefficients, model.intercept), {}, {}
    for name, make in solvers(task).items():
        for tolerance in TOLERANCES:
            start = time.perf_counter()
            peer = make(tol=tolerance).fit(task.x, task.y)
            seconds[name] = time.perf_counter() - start
            gap = task.objective(peer.coef_.T, peer.intercept_) / target - 1
            if gap < -1e-9 or not model.converged:
                raise SystemExit(f"{task.label}: {name} beats lossbook's objective by {-gap}.")
            if gap <= GAP:
                calls[name] = partial(peer.fit, task.x, task.y)
                break
    quickest = min(seconds[name] for name in calls)
    return {"lossbook": ours} | {k: v for k, v in calls.items() if seconds[k] < 5 * quickest + 0.01}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools benchmark-fit", description=__doc__)
    parser.add_argument("--only", default="", help="time only the tasks with this in their name")
    parser.add_argument("--seed", type=int, default=0, help="of the data that is made up")
    parser.add_argument("--write", action="store_true", help="update docs/benchmarks.md")
    options = parser.parse_args()
    if options.write and (options.only or options.seed):
        parser.error("--write records a full run, so give it no other option")
    warnings.simplefilter("ignore")
    rows, ratios = [], []
    for task in (task for task in tasks(options.seed) if options.only in task.label):
        size = f"{task.x.shape[0]:,} × {task.x.shape[1]}"
        print(task.label, size, file=sys.stderr)
        seconds = race(contenders(task), threadpool_limits)
        ours, best = seconds.pop("lossbook"), min(seconds, key=seconds.__getitem__)
        ratios.append(seconds[best] / ours)
        times = f"{duration(ours)} | {duration(seconds[best])} ({best})"
        rows.append(f"| {task.label} | {size} | {times} | {ratios[-1]:.2f}× |")
    if not rows:
        parser.error("no task matches --only")
    head = ["| Task | X | lossbook | scikit-learn | Ratio |", "|---|--:|--:|--:|--:|"]
    publish("fit", [f"`fit` is {verdict(ratios)}.\n", *head, *rows], options.write)


if __name__ == "__main__":
    main()
