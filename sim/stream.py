"""A clocked classifier: quantise the features, stream the codes in, and name the labels."""

from itertools import cycle

import cocotb
import numpy as np

import hwnet
from sim import EXAMPLES
from sim.axis import StreamCore

MODEL = hwnet.read(EXAMPLES / "pumps.sllp")


def packed(sample):
    """A build's manifest.json and data sheet list the same offsets and scales."""
    offsets, scales = np.float32([MODEL.quantiser.offsets, MODEL.quantiser.scales])
    codes = np.rint((np.float32(sample) - offsets) * scales).clip(0, 2**MODEL.bits - 1)
    return sum(int(code) << feature * MODEL.bits for feature, code in enumerate(codes))


@cocotb.test(timeout_time=100, timeout_unit="us")
async def pumps_are_classified_while_the_receiver_stalls(dut):
    core = StreamCore(dut)
    core.sink.set_pause_generator(cycle([0, 0, 1]))
    await core.reset()

    # Vibration, temperature, pressure, and the kind of pump as two indicators.
    measured = np.random.default_rng(0).uniform([0, 35, 1], [9, 95, 6], (100, 3))
    samples = np.hstack([measured, np.tile(np.eye(2), (50, 1))])
    results = await core.ask([packed(sample) for sample in samples])

    assert [MODEL.classes[label] for label, _ in results] == MODEL.predict(samples)
    assert [accepted for _, accepted in results] == MODEL.decide(samples).accepted.tolist()
