import math
import subprocess
import sys

import pytest

import lossbook as lb
from lossbook.checks import NotAttemptedError, attempt, check_gradient, check_loss, check_torch

torch = pytest.importorskip("torch")
nn, F = torch.nn, torch.nn.functional

BCE, BCE_LOGITS = lb.binary_cross_entropy, lb.binary_cross_entropy_with_logits
CE, CE_LOGITS = lb.categorical_cross_entropy, lb.categorical_cross_entropy_with_logits
WEIGHTS = [0.5, 2, 1, 3, 0.1]


def bce(p, y):
    return -(y * p.log() + (1 - y) * (1 - p).log()).mean()


def dice(p, y, dim=1, smooth=1):
    return (1 - (2 * (p * y).sum(dim) + smooth) / (p.sum(dim) + y.sum(dim) + smooth)).mean()


def gaussian(z, y, **options):
    return F.gaussian_nll_loss(z[:, 0], y, (2 * z[:, 1]).exp(), **options)


def focal(z, y, gamma, weigh=lambda weight: weight):
    loss = F.binary_cross_entropy_with_logits(z, y, reduction="none")
    return (weigh((1 - torch.exp(-loss)) ** gamma) * loss).mean()


def in_type(fn, dtype):
    return lambda z, y: fn(z.to(dtype), y.to(dtype) if y.is_floating_point() else y)


def in_place(z, y):
    z -= y
    return z.square().mean()


class Weighted(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("weight", torch.tensor(WEIGHTS))

    def forward(self, z, y):
        return F.cross_entropy(z, y, self.weight, reduction="none").mean()


IN_ANY_TYPE = [
    (lb.mse, F.mse_loss),
    (lb.mae, F.l1_loss),
    (lb.Huber(0.7), nn.HuberLoss(delta=0.7)),
    (BCE, F.binary_cross_entropy),
    (BCE_LOGITS, F.binary_cross_entropy_with_logits),
    (CE_LOGITS, F.cross_entropy),
    (CE, lambda p, y: F.nll_loss(p.log(), y)),
    (lb.kl_divergence, lambda q, p: F.kl_div(q.log(), p, reduction="batchmean")),
    (lb.Dice(), dice),
    (lb.poisson, lambda z, y: F.poisson_nll_loss(z, y) + (torch.xlogy(y, y) - y).mean()),
]

RIGHT = [
    *((loss, in_type(fn, dtype)) for loss, fn in IN_ANY_TYPE
      for dtype in (torch.float64, torch.float32, torch.float16, torch.bfloat16)),
    (lb.Huber(1), nn.SmoothL1Loss()),
    (lb.Quantile(0.9), lambda z, y: torch.maximum(0.9 * (y - z), 0.1 * (z - y)).mean()),
    (lb.hinge, lambda z, y: F.relu(1 - y * z).mean()),
    (lb.hinge, lambda z, y: (1 - y * z).clamp(min=0).mean()),
    (lb.logistic, lambda z, y: F.softplus(-y * z).mean()),
    (lb.exponential, lambda z, y: (-y * z).exp().mean()),
    (lb.log_cosh, lambda z, y: (torch.logaddexp(z - y, y - z) - math.log(2)).mean()),
    (lb.multiclass_hinge, lambda z, y: F.multi_margin_loss(z, y) * z.shape[1]),
    (BCE, bce),
    (BCE_LOGITS, nn.BCEWithLogitsLoss(pos_weight=torch.ones(1))),
    (CE_LOGITS, nn.CrossEntropyLoss(weight=torch.ones(10))),
    (CE_LOGITS, lambda z, y: (z.logsumexp(1) - z[range(len(y)), y]).mean()),
    (CE_LOGITS, lambda z, y: -(y * z.log_softmax(1)).sum(1).mean()),
    (lb.Focal(CE_LOGITS, 0, WEIGHTS), Weighted()),
    (lb.Focal(BCE_LOGITS, 2), lambda z, y: focal(z, y, 2)),
    (lb.Dice(0), lambda p, y: dice(p, y, (1, 2), 0)),
    (lb.Dice(), lambda p, y: dice(p, y, (2, 3))),
    (lb.gaussian_nll, lambda z, y: gaussian(z, y, full=True, eps=0)),
    (lb.gaussian_nll,
     lambda z, y: -torch.distributions.Normal(z[:, 0], z[:, 1].exp()).log_prob(y).mean()),
    (lb.Tweedie(2), lambda z, y: (z - y.log() + y * (-z).exp() - 1).mean()),
]  # fmt: skip

WRONG = [
    (CE_LOGITS, lambda z, y: F.nll_loss(z.softmax(1).log(), y), "underflow.*about 88,"),
    (CE_LOGITS, lambda z, y: F.nll_loss((z.softmax(1) + 1e-9).log(), y), "clipping"),
    (CE_LOGITS, lambda z, y: F.cross_entropy(z.softmax(1), y), "softmax too many.*to input"),
    (CE_LOGITS, lambda z, y: F.cross_entropy(y, z), "swapped arguments. The prediction comes"),
    (CE_LOGITS, nn.CrossEntropyLoss(reduction="sum"), "(?s)^CrossEntropyLoss.*a sum in place"),
    (CE_LOGITS, nn.CrossEntropyLoss(reduction="none"), "Take the mean"),
    (lb.Focal(CE_LOGITS, 0, WEIGHTS), nn.CrossEntropyLoss(torch.tensor(WEIGHTS)),
     "sum of the class weights"),
    (BCE_LOGITS, lambda z, y: bce(z.sigmoid(), y), "overflow or underflow"),
    (BCE_LOGITS, lambda z, y: F.binary_cross_entropy(z.sigmoid(), y), "clipping"),
    (BCE_LOGITS, lambda z, y: F.binary_cross_entropy_with_logits(y, z), "swapped"),
    (BCE, lambda p, y: bce(p.clamp(1e-7, 1 - 1e-7), y), "clipping"),
    (BCE, lambda p, y: F.binary_cross_entropy(y, p), "swapped"),
    (lb.logistic, lambda z, y: -(y * z).sigmoid().log().mean(), "overflow or underflow"),
    (lb.multiclass_hinge, F.multi_margin_loss, "a mean over the classes"),
    (lb.kl_divergence, lambda q, p: F.kl_div(q.log(), p), "a mean over the classes"),
    (CE, F.nll_loss, "a missing log"),
    (lb.kl_divergence, nn.KLDivLoss(reduction="batchmean"), "a missing log"),
    (lb.poisson, F.poisson_nll_loss, "a term in target alone"),
    (lb.gaussian_nll, gaussian, "always off by -0.9189"),
    (lb.gaussian_nll, lambda z, y: gaussian(z, y, full=True), "clipping"),
    (lb.Dice(), lambda p, y: dice(p, y, None), "right for one sample"),
    (lb.Dice(), lambda p, y: dice(p, y, smooth=2), "as if smooth were 2"),
    (lb.mse, in_place, "changes its argument input"),
    (lb.mse, lambda z, y: F.mse_loss(z, y, 1, 2, 3, 4, 5), "(?s)TypeError.*given tensors"),
    (lb.mse, in_type(nn.MSELoss(reduction="sum"), torch.bfloat16), "a sum in place[^\n]*$"),
    (lb.mse, in_type(lambda z, y: 1.02 * F.mse_loss(z, y), torch.float16), "1.02 times"),
    (lb.mse, lambda z, y: 1.0001 * F.mse_loss(z, y), "returned  4.0004"),
    (lb.mse, lambda z, y: F.mse_loss(z, y).item(), "(?s)grad_fn.*cannot follow"),
    (lb.mse, lambda z, y: F.mse_loss(z.detach(), y), "cannot follow"),
    (lb.mse, lambda z, y: F.mse_loss(z, y).detach().requires_grad_(), "cannot follow"),
    (CE_LOGITS, lambda z, y: F.cross_entropy(z, y).item(), "cannot follow"),
    (lb.Focal(BCE_LOGITS), lambda z, y: focal(z, y, 2, torch.detach), "hides part"),
    (BCE_LOGITS, lambda z, y: (z.clamp(min=0) - y * z + (-z.abs()).exp().log1p()).mean(),
     r"(?s)input     \[0\].*switches at this very input"),
    (lb.mae, lambda z, y: (z - y).square().sqrt().mean(), "infinite slope"),
    (lb.Focal(BCE_LOGITS, 0.5), lambda z, y: focal(z, y, 0.5), r"(?s)\[nan\].*power below 1"),
    (lb.logistic, lambda z, y: torch.where(y * z < -20, -y * z, (-y * z).exp().log1p()).mean(),
     r"(?s)\[nan\].*torch.where"),
]  # fmt: skip


@pytest.mark.parametrize(("reference", "fn"), RIGHT)
def test_a_right_loss_passes_quietly(reference, fn, capsys):
    check_torch(fn, reference)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(("reference", "fn", "diagnosis"), WRONG)
def test_a_wrong_loss_is_diagnosed(reference, fn, diagnosis):
    with pytest.raises(AssertionError, match=diagnosis):
        check_torch(fn, reference)


def test_soft_margin_loss_is_right_until_its_exponential_overflows():
    if F.soft_margin_loss(torch.tensor([-800.0]), torch.ones(1)).isfinite():
        pytest.skip("this PyTorch computes it stably")
    with pytest.raises(AssertionError, match=r"(?s)returned  inf.*right on ordinary input"):
        check_torch(F.soft_margin_loss, lb.logistic)


def test_it_passes_the_types_that_pytorch_takes_even_with_gradients_switched_off():
    seen = set()

    def spy(z, y):
        seen.add((z.dtype, y.dtype))
        return F.cross_entropy(z, y)

    with torch.inference_mode():
        check_torch(spy, CE_LOGITS)
    assert seen == {(torch.float32, torch.int64)}


def test_a_class_is_not_a_loss():
    with pytest.raises(ValueError, match=r"MSELoss\(\)"):
        check_torch(nn.MSELoss, lb.mse)


def test_importing_the_checks_does_not_import_pytorch():
    code = "import sys, lossbook.checks; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("check", [check_loss, check_gradient])
@pytest.mark.parametrize(
    ("reference", "fn"),
    [
        (lb.mse, F.mse_loss),
        (lb.mse, nn.MSELoss()),
        (lb.mae, lambda z, y: (z - y).abs().mean()),
        (CE, F.nll_loss),
        (CE_LOGITS, lambda y, z: F.cross_entropy(z, y)),
    ],
)
def test_the_numpy_checks_point_pytorch_code_to_check_torch(check, reference, fn):
    with pytest.raises(AssertionError, match=r"^[\w ]+ takes PyTorch tensors.*check_torch"):
        check(fn, reference)


@pytest.mark.parametrize("finish", [lambda loss: loss, float])
@pytest.mark.parametrize(
    ("reference", "fn"), [(CE_LOGITS, F.cross_entropy), (BCE, F.binary_cross_entropy)]
)
def test_float32_is_not_mistaken_for_clipping(reference, fn, finish):
    check_loss(lambda y, z: finish(fn(torch.tensor(z).float(), torch.tensor(y).float())), reference)


@pytest.mark.parametrize("fn", [nn.Module(), lambda z, y: z.long().softmax(0)])
def test_what_pytorch_has_not_implemented_is_an_error(fn):
    with pytest.raises(AssertionError, match="raised    NotImplementedError"), attempt(fn) as f:
        check_torch(f, lb.mse)


def test_a_starter_module_is_not_attempted():
    class Starter(nn.Module):
        def forward(self, z, y):
            raise NotImplementedError

    with pytest.raises(NotAttemptedError, match="Starter: not attempted"):
        check_torch(Starter(), lb.mse)
