from dataclasses import replace

from loss_catalogue import assert_close, each

import lossbook as lb


def test_alpha_weighs_false_positives_and_beta_false_negatives():
    y, p = [1, 1, 1, 0, 0], [1, 0, 0, 1, 0]  # TP = 1, FP = 1, FN = 2
    assert_close(lb.Tversky(1, 0, smooth=0)(y, p), 1 - 1 / 2)
    assert_close(lb.Tversky(0, 1, smooth=0)(y, p), 1 - 1 / 3)
    assert_close(lb.Dice()(y, p), 1 - (2 + 1) / (3 + 2 + 1))


@each([lb.Dice(0), lb.Tversky(0, 0, 0)])
def test_0_over_0_costs_nothing(loss):
    assert loss([0, 0], [0, 0]) == 0
    assert_close(loss.grad([0, 0], [0, 0]), [0, 0])


def test_dice_has_one_parameter():
    assert repr(replace(lb.Dice(), smooth=2)) == lb.Dice(2).name == "Dice(smooth=2.0)"
