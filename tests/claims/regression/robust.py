# %% In the figure, move $\delta$
huber, promise = lb.Huber(5), 32
says("Five deliveries took #, #, #, # and # minutes", bad_day)
says("promises their mean, #,", bad_day.mean())
says("promises their median, #,", np.median(bad_day))
faster = [18, 20]
says("the two fastest had taken # and #.", faster)
assert np.median([*faster, *bad_day[2:]]) == np.median(bad_day)
slopes = huber.grad(bad_day, np.full(5, promise), reduction="none")
says("| True time | # | # | # | # | # |", bad_day)
says("| Residual at # | # | # | # | # | # |", promise, promise - bad_day)
says("| Capped at ±# | # | # | # | # | # |", huber.delta, slopes)
says("The capped slopes add up to #,", slopes.sum())
settled = 24.0
for _ in range(100):
    settled -= huber.grad(bad_day, settled)  # a fixed learning rate of 1
assert abs(huber.grad(bad_day, settled)) < 1e-12
says("The pulls balance at # minutes", settled)
says("The late delivery costs #,", huber(bad_day[-1], promise))
says("half its square would have been #.", lb.mse(bad_day[-1], promise) / 2)

# %% def dial
assert all(bad_day[0] < best_constant(lb.Huber(d), bad_day) < 33.01 for d in range(1, 11))

# %% On calm evenings the mean
says("Simulate # evenings of # deliveries", calm.shape)
says("around # minutes with a standard deviation of #.", calm.mean(), calm.std())
says("one delivery in #,", 1 / burst.mean())
says("typically lands from #,", usual)
says("Gaussian times around # minutes", calm.mean())


def typical_misses(times):
    huber = np.median(times, axis=1, keepdims=True)
    for _ in range(30):
        huber -= lb.Huber(4).slope(times, huber).mean(axis=1, keepdims=True)
    return [np.sqrt(lb.mse(usual, c)) for c in (times.mean(1), np.median(times, 1), huber)]


mean, median, huber = typical_misses(calm)
assert 1.2 < median / mean < 1.3  # about a quarter more
assert 1.01 < huber / mean < 1.05  # a few per cent more
mean, *others = typical_misses(tyres)
assert others[1] < others[0]  # with burst tyres, Huber is the best of the three
for other in others:
    says("the mean misses by about # times as much", mean / other)

# %% ## δ has units
for cap, outside in ((60, 1), (1 / 60, 4)):  # an hour and a second, in minutes
    assert np.sum(abs(best_constant(lb.Huber(cap), bad_day) - bad_day) > cap) == outside

# %% sets the price of the insurance
from statistics import NormalDist

quartile, factor = NormalDist().inv_cdf(0.75), 1.345
says("lie within # standard deviations of 0", quartile)
says(r"r_i\rvert}{#}", quartile)
says("cap is # times a robust estimate", factor)
says(r"\delta = #\,\hat\sigma", factor)
# The fit's variance, relative to the mean's, is E[slope²] / P(not capped)².
z = np.linspace(-8, 8, 160001)
bell = np.exp(-(z**2) / 2) / np.exp(-(z**2) / 2).sum()
efficiency = bell[abs(z) <= factor].sum() ** 2 / (bell @ z.clip(-factor, factor) ** 2)
says("fit to 100 samples is about as steady as a squared-error fit to #.", 100 * efficiency)

# %% def lever
typed = 20
says("By # km every line has given way", typed)
x = np.where(distance == 7, typed, distance)
for loss in (lb.mse, lb.mae, lb.Huber(2), lb.log_cosh):
    line = lb.fit(loss, x, duration)
    misses = abs(line.predict(x) - duration)
    assert line.coefficients[0] < 1
    assert np.sum(misses > misses[6]) >= 3

# %% Exercise 1:
huber, r = lb.Huber(2), np.array([1, -2, 10])
says(r"With $\delta = #$, find the Huber loss", huber.delta)
says("for the residuals #, # and #.", r)
costs = huber(0, r, reduction="none")
says(r"\cdot # = #$ and $\tfrac12 \cdot # = #$", r[0] ** 2, costs[0], r[1] ** 2, costs[1])
says(r"The third costs $#\,(# - #) = #$", huber.delta, r[2], huber.delta / 2, costs[2])
says("the capped residuals: #, # and #.", huber.grad(0, r, reduction="none"))
says("which gives #, # and #.", costs / huber.delta)

# %% Exercise 2:
huber, later = lb.Huber(5), 1780
best = best_constant(huber, bad_day)
says("the best promise for #, #, #, # and # was #.", bad_day, best)
says("the last delivery takes # minutes", later)
says("It is still #,", best_constant(huber, [*bad_day[:-1], later]))
says("the delivery's slope is # either way", huber.grad(later, best))
edge = best + huber.delta
says("at $# + # = #$ minutes", best, huber.delta, edge)
assert np.isclose(best_constant(huber, [*bad_day[:-1], edge]), best)
assert huber.grad([*bad_day[:-1], edge - 0.1], best) > 0.01
assert np.isclose(np.mean([*bad_day[:-1], edge]), best)

# %% Exercise 3:
*ordinary, late = bad_day
total, centre = sum(ordinary), np.mean(ordinary)
says("For the times #, #, #, # and #,", bad_day)
says("add up to #, so the slopes add up to $4c - # -", total, total)
says(r"zero at $c = # + \delta/4$", centre)
least, most = (centre - min(ordinary)) * 4 / 3, (late - centre) * 4 / 5
says(r"$\delta \ge #/3$", 3 * least)
says(r"$\delta \le #$", most)
says("At # the formula reaches the mean, #,", most, centre + most / 4)
assert centre + most / 4 == bad_day.mean()
for delta in (least - 0.1, least, 5, 40, most, most + 0.1):
    balanced = abs(lb.Huber(delta).grad(bad_day, centre + delta / 4)) < 1e-12
    assert balanced == (least <= delta <= most)

# %% Exercise 5:
assert np.isclose(huber_centre(bad_day, 5), best_constant(lb.Huber(5), bad_day))
