# %% rain = np.array
honest, other = rain.mean(), 0.3
says('says "#% chance of rain"', 100 * honest)
says('another says "#%"', 100 * other)
says("We score the forecasts # and #", honest, other)
says("Take # days, # of them wet", len(rain), rain.sum())
plain = cross_entropy([1, 0], honest, reduction="none")
says(r"costs $-\log # = #$ on the wet day", honest, plain[0])
says(r"and $-\log # = #$ on each of the #", 1 - honest, plain[1], np.sum(rain == 0))
says("dry ones, a mean of #", cross_entropy(rain, honest))
says("first cost by # and the others by #", focal([1, 0], honest, reduction="none") / plain)
says("for a mean of #", focal(rain, honest))
assert cross_entropy(rain, honest) < cross_entropy(rain, other)
assert focal(rain, other) < focal(rain, honest) / 2

# %% curved_y = np.random
c = 9
says("the best forecast is #", np.average(rain, weights=np.where(rain, c, 1)))
says("no weights and acting at #", 1 / (1 + c))
says("a weight of $c = #$ with a threshold of 0.5", c)
says("no weight with a threshold of #,", 1 / (1 + c))
plain, weighted = (lb.fit(with_logits, x, y, weights=np.where(y, w, 1)) for w in (1, c))
assert abs(weighted.intercept - plain.intercept - np.log(c)) < 0.05
assert abs(weighted.coefficients[0] - plain.coefficients[0]) < 0.05
plain, weighted = (
    lb.fit(with_logits, x, curved_y, weights=np.where(curved_y, w, 1)) for w in (1, c)
)
assert weighted.coefficients[0] < 0.7 * plain.coefficients[0]

# %% def undo(loss
grid, truths = np.linspace(0.0001, 0.9999, 9999), [0.01, 0.1, 0.9]
if_1, if_0 = focal(1, grid, reduction="none"), focal(0, grid, reduction="none")
best = [grid[np.argmin(eta * if_1 + (1 - eta) * if_0)] for eta in truths]
says("turns #, # and # into #, # and #", truths, best)
assert np.allclose(undo(focal, np.round(best, 3)), truths, atol=5e-4)
assert np.allclose(undo(lb.mae, [0.1, 0.5, 0.9]), 0.5)
for gamma in (0, 0.5, 1, 2, 3, 5):
    for alpha in (0.1, 0.25, 0.5, 0.75, 0.9):
        rising = undo(lb.Focal(with_logits, gamma, alpha), np.linspace(-3, 3, 61))
        assert np.all(np.diff(rising) > 0)
says("Charoenphakdee and colleagues (2021)")

# %% def diagram
says("draw # fresh samples", len(new_y))
alpha = losses["class weights"].alpha
says(r"$\alpha = #$ is cross-entropy with $c = #$", alpha, alpha / (1 - alpha))
assert np.isclose(undo(losses["class weights"], 0.0), 1 - alpha)
said, seen, _ = reliability(new_y, lb.sigmoid(logits["class weights"])).T
assert np.all(said > seen)
said, seen, _ = reliability(new_y, lb.sigmoid(logits["focal"])).T
assert np.all((said > seen) == (said < 0.5))

# %% errors = {name
says("here are # smaller ones, # at each of three", len(baseline), len(baseline) / 3)
says("In those # runs", len(baseline))
for name in ("class weights", "focal"):
    trained, undone = np.transpose(errors[name])
    assert np.all(trained > baseline)
    assert baseline.mean() < undone.mean() < trained.mean() / 10

# %% platt = lb.fit
says("among # columns of noise", test_X.shape[1] - 1)
says("one real feature and # of noise", test_X.shape[1] - 1)
assert said > seen
assert 0 < platt.coefficients[0] < 0.5
assert with_logits(test_y, mended) < with_logits(test_y, z)
says("Mukhoti and colleagues (2020)")

# %% Exercise 1:
c, said = 99, 0.9
says("each fraud counted # times", c)
says(r"a payment $\hat y = #$", said)
eta = undo(lb.Focal(cross_entropy, gamma=0, alpha=c / (1 + c)), said)
odds = said / (1 - said)
says("predicted odds are $#/# = #$", said, 1 - said, odds)
says("the odds by #, so the true odds are $#/# = 1/#$", c, odds, c, (1 - eta) / eta)
says("for every # honest payments", (1 - eta) / eta)
says("probability of $1/#$, about #%", 1 / eta, 100 * eta)
assert np.isclose(eta, 1 / 12)

# %% Exercise 2:
alpha = 0.25
says(r"Now let $\alpha = #$", alpha)
says("passes through $(#, 0.5)$", undo(lb.Focal(cross_entropy, 2, 0.5), 0.5))
for gamma in (0, 2, 5):
    eta = undo(lb.Focal(cross_entropy, gamma, alpha), 0.5)
    says(r"At $\eta = #$, whatever", eta)
    assert np.isclose(eta, 1 - alpha)

# %% Exercise 3:
n, eta = 3, 0.1
says(r"$n = #$ predict when $\eta = #$", n, eta)
grid = np.linspace(0, 1, 1001)
best = grid[np.argmin(eta * (1 - grid) ** n + (1 - eta) * grid**n)]
says("true odds of $1/#$", (1 - eta) / eta)
says(r"square root, $1/#$, and $\hat y = #$", (1 - best) / best, best)
assert np.isclose(best, 0.25)

# %% Exercise 4:
kept, said = 1 / 4, np.array([0.2, 0.7])
says("weighting class 1 by #", 1 / kept)
weighted = lb.Focal(cross_entropy, gamma=0, alpha=1 / (1 + kept))
assert np.allclose(undo_sampling(said, kept), undo(weighted, said))

# %% Exercise 5:
wet, said = np.array([0, 0, 1, 0]), np.array([0.1, 0.1, 0.1, 0.9])
apart, shared = np.array([0, 0, 0, 1]), np.zeros(4, int)
says("the labels #, #, #, # and the forecasts #, #, #, #.", wet, said)
says("They score # if", calibration_error(wet, said, apart))
says("and # if all four share one", calibration_error(wet, said, shared))
constant = np.full(4, wet.mean())
says("forecast of # scores a perfect #", constant[0], calibration_error(wet, constant, shared))
assert calibration_error(wet, constant, shared) == 0
