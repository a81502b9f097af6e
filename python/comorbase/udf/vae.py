"""A variational autoencoder for binary profiles: one hidden layer each way, Bernoulli output, Adam.

The network is so small that a framework spends its time on dispatch, so the gradients are written out. So are the
products of matrices: training magnifies a difference in the last bit, and each BLAS kernel rounds in its own way.
All weights lie in one float32 vector; `layers` gives views of it.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from comorbase.udf.machine import helper, kernel
from comorbase.udf.profiles import held

F = np.float32
# Nothing that lets the compiler reorder arithmetic: freshly compiled and cached code would round differently.
EXACT = {"nnan", "ninf", "nsz"}
STEPS_PER_CALL = 500  # random numbers are drawn for this many steps at a time


class Schedule(NamedTuple):
    """The shape of the network and how it is trained. The rate rises from zero, then decays to it along a cosine."""

    steps: int
    hidden: int = 40
    latent: int = 2
    batch: int = 128
    rate: float = 0.015

    @property
    def warm_up(self) -> int:
        """Steps in which the rate rises. Starting at the full rate often kills a latent dimension, or both."""
        return min(500, self.steps // 4)


class Layers(NamedTuple):
    """The weights. A bias is the last row of `inputs`, and the last column of `expand` and `outputs`."""

    inputs: np.ndarray  # features + 1, hidden
    code: np.ndarray  # 2 * latent (the means, then the log variances), hidden
    code_bias: np.ndarray  # 2 * latent, 1
    expand: np.ndarray  # hidden, latent + 1
    outputs: np.ndarray  # features, hidden + 1


def default_steps(persons: int) -> int:
    """Longer training lowers the loss a little, but finds planted classes no better."""
    return int(np.clip(persons // 2, 2_000, 4_000))


def layers(features: int, hidden: int, latent: int) -> tuple[np.ndarray, Layers]:
    """A vector of zeros, and its views as layers."""
    shapes = [
        (features + 1, hidden),
        (2 * latent, hidden),
        (2 * latent, 1),
        (hidden, latent + 1),
        (features, hidden + 1),
    ]
    ends = np.cumsum([rows * columns for rows, columns in shapes])
    flat = np.zeros(ends[-1], F)
    return flat, Layers(*(part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)))


def fit(profiles: csr_array, rows: np.ndarray, schedule: Schedule, rng: np.random.Generator) -> Layers:
    """Train from scratch on the persons whose profiles are `profiles[rows]`."""
    features, (steps, hidden, latent, batch, rate) = profiles.shape[1], schedule
    flat, net = layers(features, hidden, latent)
    for weights in (net.inputs[:-1], net.code[:latent], net.code[latent:], net.expand[:, :-1], net.outputs[:, :-1]):
        weights[:] = rng.uniform(-1, 1, weights.shape) * np.sqrt(6 / sum(weights.shape))  # Glorot
    prevalence = (np.bincount(rows, minlength=profiles.shape[0]) @ profiles + 0.5) / (len(rows) + 1)
    net.outputs[:, -1] = np.log(prevalence / (1 - prevalence))

    done, warm_up = np.arange(steps), schedule.warm_up
    cosine = (1 + np.cos(np.pi * (done - warm_up) / (steps - warm_up))) / 2
    rates = rate * np.where(done < warm_up, done / max(warm_up, 1), cosine)
    rates *= np.sqrt(1 - 0.999 ** (done + 1)) / (1 - 0.9 ** (done + 1))
    flat_slope, slope = layers(features, hidden, latent)
    first, second = np.zeros_like(flat), np.zeros_like(flat)
    sparse, work = held(profiles), _workspace(net, batch)
    for chunk in np.split(rates.astype(F), range(STEPS_PER_CALL, steps, STEPS_PER_CALL)):
        epochs = -(-len(chunk) * batch // len(rows))
        order = np.concatenate([rng.permutation(rows) for _ in range(epochs)])[: len(chunk) * batch]
        noise = rng.standard_normal((len(chunk), latent, batch), F)
        batches = order.astype(np.uint32).reshape(-1, batch)
        _train(flat, flat_slope, first, second, chunk, tuple(net), tuple(slope), sparse, batches, noise, work)
    return net


def encoder(net: Layers) -> tuple[np.ndarray, np.ndarray]:
    """The two matrices that lead to the latent means, each with its bias as the last row."""
    means = np.hstack([net.code, net.code_bias])[: len(net.code) // 2]
    return net.inputs.astype(float), means.T.astype(float)


def loss(net: Layers, profiles: np.ndarray, noise: np.ndarray) -> float:
    """The negative evidence lower bound per person, in nats, for standard normal `noise` (persons, latent)."""
    hidden = np.maximum(profiles.astype(float) @ net.inputs[:-1] + net.inputs[-1], 0)
    mean, log_variance = np.hsplit(hidden @ net.code.T + net.code_bias.T, 2)
    drawn = mean + np.exp(log_variance / 2) * noise
    hidden = np.maximum(drawn @ net.expand[:, :-1].T + net.expand[:, -1], 0)
    logits = hidden @ net.outputs[:, :-1].T + net.outputs[:, -1]
    divergence = (mean**2 + np.exp(log_variance) - 1 - log_variance).sum() / 2
    return float(((np.logaddexp(0, logits) - profiles * logits).sum() + divergence) / len(profiles))


def gradient(net: Layers, profiles: np.ndarray, noise: np.ndarray) -> Layers:
    """The gradient of `loss`, by the code that training uses."""
    _, slope = layers(profiles.shape[1], net.inputs.shape[1], noise.shape[1])
    batches, noise = np.arange(len(profiles), dtype=np.uint32)[None], np.ascontiguousarray(noise.T, F)[None]
    given = tuple(net), tuple(slope), held(csr_array(profiles)), batches, noise, _workspace(net, len(profiles))
    _train(*np.zeros((4, 0), F), np.zeros(1, F), *given)  # one step, with no weights to move
    return slope


def _workspace(net: Layers, batch: int) -> tuple[np.ndarray, ...]:
    """Each layer's values and gradients, and room to transpose. The ones that stay in a last row multiply a bias."""
    hidden, latent = len(net.expand), len(net.code) // 2
    shapes = [(batch, hidden), (2 * latent, batch), (latent + 1, batch), (hidden + 1, batch)]
    turned = [shape[::-1] for shape in (*shapes, net.expand.shape, net.outputs.shape)]
    return tuple(np.ones(shape, F) for shape in [*shapes, *shapes, (len(net.outputs), batch), *turned])


@helper(fastmath=EXACT)
def _exp(x: np.float32) -> np.float32:
    """exp(x) for x within 16 of zero, to five digits. Unlike the library's, it runs on vector units."""
    x = min(max(x, F(-16)), F(16)) * F(1 / 32)
    y = F(1) + x * (F(1) + x * (F(1 / 2) + x * (F(1 / 6) + x * (F(1 / 24) + x * (F(1 / 120) + x * F(1 / 720))))))
    for _ in range(5):
        y *= y
    return y


@helper(fastmath=EXACT | {"contract"})
def _product(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """out = left @ right, with every sum in the order of its terms. Two rows take eight terms at a time."""
    rows, terms = left.shape
    width, whole = right.shape[1], terms - terms % 8
    _clear(out)
    for i in range(0, rows - 1, 2):
        for k in range(0, whole, 8):
            a, b = _eight(left, i, k), _eight(left, i + 1, k)
            for j in range(width):
                upper, lower = out[i, j], out[i + 1, j]
                for step in range(8):
                    value = right[np.uint32(k + step), j]
                    upper += a[step] * value
                    lower += b[step] * value
                out[i, j], out[i + 1, j] = upper, lower
    for i in range(rows):
        for k in range(whole if i < rows - rows % 2 else 0, terms):
            factor = left[i, k]
            for j in range(width):
                out[i, j] += factor * right[k, j]


@helper(forceinline=True)
def _eight(m: np.ndarray, i: int, k: int) -> tuple:
    return m[i, k], m[i, k + 1], m[i, k + 2], m[i, k + 3], m[i, k + 4], m[i, k + 5], m[i, k + 6], m[i, k + 7]


@helper
def _transpose(values: np.ndarray, out: np.ndarray) -> None:
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            out[i, j] = values[j, i]


@helper
def _clear(values: np.ndarray) -> None:
    for i in range(values.size):
        values.flat[i] = 0


@helper(fastmath=EXACT)
def _gate(values: np.ndarray, by: np.ndarray) -> None:
    """Zero `values` where `by` is not positive: a ReLU's gradient."""
    for i in range(values.size):
        values.flat[i] = values.flat[i] if by.flat[i] > 0 else F(0)


@helper(fastmath=EXACT)
def _rectify(values: np.ndarray) -> None:
    for i in range(values.size):
        values.flat[i] = max(values.flat[i], F(0))


@helper(fastmath=EXACT)
def _backpropagate(net: tuple, slope: tuple, sparse: tuple, batch: np.ndarray, noise: np.ndarray, work: tuple) -> None:
    """Write the gradient of one batch's mean loss into `slope`."""
    inputs, code, code_bias, expand, outputs = net
    d_inputs, d_code, d_code_bias, d_expand, d_outputs = slope
    inner, moments, drawn, outer, d_inner, d_moments, d_drawn, d_outer, error = work[:9]
    t_inner, t_moments, t_drawn, t_outer, t_expand, t_outputs = work[9:]
    starts, columns = sparse
    size, hidden = inner.shape
    latent, bias, share = len(noise), len(outputs), F(1 / size)

    for b in range(size):  # profiles are sparse, so the first layer adds up rows
        for h in range(hidden):
            inner[b, h] = inputs[bias, h]
        for at in range(starts[batch[b]], starts[batch[b] + 1]):
            column = columns[at]
            for h in range(hidden):
                inner[b, h] += inputs[column, h]
    _rectify(inner)
    _transpose(inner, t_inner)
    _product(code, t_inner, moments)
    for k in range(latent):
        for b in range(size):
            moments[k, b] += code_bias[k, 0]
            moments[latent + k, b] = _exp((moments[latent + k, b] + code_bias[latent + k, 0]) * F(0.5))
            drawn[k, b] = moments[k, b] + moments[latent + k, b] * noise[k, b]
    _product(expand, drawn, outer[:hidden])
    _rectify(outer)
    _product(outputs, outer, error)
    for i in range(error.size):
        error.flat[i] = share / (F(1) + _exp(-error.flat[i]))
    for b in range(size):
        for at in range(starts[batch[b]], starts[batch[b] + 1]):
            error[columns[at], b] -= share

    _transpose(outer, t_outer)
    _product(error, t_outer, d_outputs)
    _transpose(outputs, t_outputs)
    _product(t_outputs, error, d_outer)
    _gate(d_outer, outer)
    _transpose(drawn, t_drawn)
    _product(d_outer[:hidden], t_drawn, d_expand)
    _transpose(expand, t_expand)
    _product(t_expand, d_outer[:hidden], d_drawn)
    for k in range(latent):
        mean_total, spread_total = F(0), F(0)
        for b in range(size):
            spread = moments[latent + k, b]
            d_mean = d_drawn[k, b] + share * moments[k, b]
            d_spread = F(0.5) * (d_drawn[k, b] * noise[k, b] * spread + share * (spread * spread - F(1)))
            d_moments[k, b], d_moments[latent + k, b] = d_mean, d_spread
            mean_total += d_mean
            spread_total += d_spread
        d_code_bias[k, 0], d_code_bias[latent + k, 0] = mean_total, spread_total
    _product(d_moments, inner, d_code)
    _transpose(d_moments, t_moments)
    _product(t_moments, code, d_inner)
    _gate(d_inner, inner)
    _clear(d_inputs)
    for b in range(size):
        for h in range(hidden):
            d_inputs[bias, h] += d_inner[b, h]
        for at in range(starts[batch[b]], starts[batch[b] + 1]):
            column = columns[at]
            for h in range(hidden):
                d_inputs[column, h] += d_inner[b, h]


@kernel(fastmath=EXACT)
def _train(
    flat: np.ndarray,
    flat_slope: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    rates: np.ndarray,
    net: tuple,
    slope: tuple,
    sparse: tuple,
    batches: np.ndarray,
    noise: np.ndarray,
    work: tuple,
) -> None:
    """One Adam step for each batch. `rates` include Adam's bias correction."""
    for step in range(len(rates)):
        _backpropagate(net, slope, sparse, batches[step], noise[step], work)
        rate = rates[step]
        for i in range(len(flat)):
            g = flat_slope[i] + F(1e-15)  # a dead unit's moments would decay into slow subnormal numbers
            first[i] += F(0.1) * (g - first[i])
            second[i] += F(0.001) * (g * g - second[i])
            flat[i] -= rate * first[i] / (np.sqrt(second[i]) + F(1e-7))
