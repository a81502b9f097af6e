"""The subgroups' autoencoder in Keras. benchmarks/subgroups.py runs this file with the Python in KERAS_PYTHON.

Arguments: an .npz file with profiles and the schedule, steps_per_execution, and the .npz file to write, which gets the
weights in the layout of comorbase.udf.vae.Layers and the time of training. Compiling is left out of the time.
"""

import sys
import time
from typing import Any

import keras
import numpy as np
from keras import ops


class Autoencoder(keras.Model):
    def __init__(self, prevalence: np.ndarray, hidden: int, latent: int) -> None:
        super().__init__()
        start = keras.initializers.Constant(np.log(prevalence / (1 - prevalence)))
        self.inner = keras.layers.Dense(hidden, activation="relu")
        self.mean, self.log_variance = keras.layers.Dense(latent), keras.layers.Dense(latent)
        self.outer = keras.layers.Dense(hidden, activation="relu")
        self.logits = keras.layers.Dense(len(prevalence), bias_initializer=start)
        self.seeds = keras.random.SeedGenerator(1)

    def call(self, profiles: Any) -> Any:
        inner = self.inner(profiles)
        mean, log_variance = self.mean(inner), self.log_variance(inner)
        drawn = mean + ops.exp(log_variance / 2) * keras.random.normal(ops.shape(mean), seed=self.seeds)
        logits = self.logits(self.outer(drawn))
        misfit = ops.sum(ops.binary_crossentropy(profiles, logits, from_logits=True), axis=1)
        self.add_loss(ops.mean(misfit + ops.sum(mean**2 + ops.exp(log_variance) - 1 - log_variance, axis=1) / 2))
        return logits


def main(task_file: str, steps_per_execution: str, result_file: str) -> None:
    task = np.load(task_file)
    profiles = task["profiles"].astype("float32")
    steps, hidden, latent, batch = (int(task[key]) for key in ("steps", "hidden", "latent", "batch"))
    keras.utils.set_random_seed(1)
    model = Autoencoder((profiles.sum(axis=0) + 0.5) / (len(profiles) + 1), hidden, latent)
    model(profiles[:batch])
    warm_up, rate = int(task["warm_up"]), float(task["rate"])
    rates = keras.optimizers.schedules.CosineDecay(0.0, steps - warm_up, warmup_target=rate, warmup_steps=warm_up)
    optimizer = keras.optimizers.Adam(rates)
    model.compile(optimizer, steps_per_execution=int(steps_per_execution), jit_compile=True)
    optimizer.build(model.trainable_variables)

    # All epochs as one array, so that Keras pays for no epoch's start or end.
    rng = np.random.default_rng(1)
    order = np.concatenate([rng.permutation(len(profiles)) for _ in range(steps * batch // len(profiles) + 1)])
    stream = profiles[order[: steps * batch]]
    state = [(variable, variable.numpy()) for variable in [*model.trainable_variables, *optimizer.variables]]
    for _ in range(2):
        model.fit(stream[: 200 * batch], batch_size=batch, shuffle=False, verbose=0)
    for variable, value in state:
        variable.assign(value)
    wall, cpu = time.perf_counter(), time.process_time()
    model.fit(stream, batch_size=batch, shuffle=False, verbose=0)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu

    code = np.hstack([np.vstack(layer.get_weights()) for layer in (model.mean, model.log_variance)]).T
    np.savez(
        result_file,
        seconds=wall,
        cpu_seconds=cpu,
        inputs=np.vstack(model.inner.get_weights()),
        code=code[:, :-1],
        code_bias=code[:, -1:],
        expand=np.vstack(model.outer.get_weights()).T,
        outputs=np.vstack(model.logits.get_weights()).T,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
