"""Runs the squid axon's channels through action potentials, and compares them with NEURON.

NEURON's own `nmodl` turns hh.mod into C++, whose current and state kernels are lifted as they are.

    pip install ./crates/kernlift-python neuron==9.0.1 matplotlib
    python examples/action_potential.py [DEVICE]
"""

import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import neuron
import numpy as np
from matplotlib.figure import Figure
from neuron import h
from numpy.typing import NDArray

import kernlift

Floats = NDArray[np.float64]

# In NEURON's units: ms, mV, nA and µm².
STEP, STEPS, REST = 0.025, 2000, -65.0
STIMULUS_START, STIMULUS_END = 5.0, 45.0
AREA = 1000.0
# Each cell gets one.
STIMULI = np.linspace(0.0, 0.3, 37)
CELLS = len(STIMULI)
TIMES = STEP * np.arange(STEPS + 1)
SPIKE_TOLERANCE = 1e-6
PLOT = "action_potential.png"


def lift(device: str | None) -> kernlift.Module:
    home = Path(neuron.__file__).parent / ".data"
    with tempfile.TemporaryDirectory() as folder:
        nmodl = Path(sysconfig.get_path("scripts"), "nmodl")
        subprocess.run([nmodl, home / "share/modfile/hh.mod"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return kernlift.compile(
            Path(folder, "hh.cpp"),
            device=device,
            loop=["nrn_cur_hh", "nrn_state_hh"],
            include_dir=home / "include",
            define=["CORENEURON_BUILD", "CORENRN_BUILD=1"],
        )


def channels(device: kernlift.Device) -> dict[str, object]:
    """The `Memb_list` of one instance of hh in each cell. Its arrays stay on the device."""
    given = {"celsius": 6.3, "gnabar": 0.12, "gkbar": 0.036, "gl": 0.0003, "el": -54.3, "ion_ena": 50, "ion_ek": -77}
    computed = "m h n minf hinf ninf mtau htau ntau gna gk ena ek ina ik il ion_ina ion_ik ion_dinadv ion_dikdv"
    values = given | dict.fromkeys(computed.split(), 0)
    instance = {name: device.array(np.full(CELLS, value), float) for name, value in values.items()}
    cells = np.arange(CELLS, dtype=np.int32)
    return {
        "nodecount": CELLS,
        "_nodecount_padded": CELLS,
        "nodeindices": device.array(cells),
        "pdata": device.array(np.tile(cells, 6)),
        "instance": {**instance, "global": {"usetable": 0.0}},
    }


def with_kernlift(module: kernlift.Module) -> Floats:
    """The cells' voltages at each time, by NEURON's own method: a backward Euler step, then the gates."""
    hh, voltages = channels(module.device), np.full(CELLS, REST)
    # An endless step takes the gates to their resting values.
    module["nrn_state_hh"]({"_dt": np.inf, "_actual_v": voltages}, hh, 0)
    traces = [voltages.copy()]
    for time in TIMES[:-1] + STEP / 2:
        # In mA/cm² and S/cm², for a membrane of 1 µF/cm².
        currents = STIMULI * 100 / AREA * (STIMULUS_START <= time < STIMULUS_END)
        conductances = np.full(CELLS, 1e-3 / STEP)
        module["nrn_cur_hh"]({"_actual_v": voltages, "_actual_rhs": currents, "_actual_d": conductances}, hh, 0)
        voltages += currents / conductances
        module["nrn_state_hh"]({"_dt": STEP, "_actual_v": voltages}, hh, 0)
        traces.append(voltages.copy())
    return np.transpose(traces)


def with_neuron(stimulus: float) -> Floats:
    cell = h.Section()
    cell.L = cell.diam = np.sqrt(AREA / np.pi)
    cell.insert("hh")
    clamp = h.IClamp(cell(0.5))
    clamp.delay, clamp.dur, clamp.amp = STIMULUS_START, STIMULUS_END - STIMULUS_START, stimulus
    trace = h.Vector().record(cell(0.5)._ref_v)
    h.usetable_hh, h.dt = 0, STEP
    h.finitialize(REST)
    for _ in range(STEPS):
        h.fadvance()
    return np.array(trace)


def spike_times(trace: Floats) -> Floats:
    """When the voltage rises through zero."""
    before = np.flatnonzero((trace[:-1] < 0) & (trace[1:] >= 0))
    return TIMES[before] + STEP * trace[before] / (trace[before] - trace[before + 1])


def plot(ours: Floats, theirs: Floats, stimulus: float) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(TIMES, theirs, label="NEURON", linewidth=4, color="lightgrey")
    axes.plot(TIMES, ours, label="kernlift", linewidth=1)
    axes.set(title=f"hh.mod, with {stimulus:.2f} nA", xlabel="Time, ms", ylabel="Voltage, mV")
    axes.legend(loc="upper right")
    figure.savefig(PLOT)


def main() -> None:
    module = lift(sys.argv[1] if len(sys.argv) > 1 else None)
    ours, theirs = with_kernlift(module), [with_neuron(stimulus) for stimulus in STIMULI]
    shown = CELLS // 3
    plot(ours[shown], theirs[shown], STIMULI[shown])

    our_spikes, their_spikes = ([spike_times(trace) for trace in traces] for traces in (ours, theirs))
    if list(map(len, our_spikes)) != list(map(len, their_spikes)):
        sys.exit("the cells do not spike as often as in NEURON")
    differences = np.abs(np.concatenate(our_spikes) - np.concatenate(their_spikes))
    print(f"{len(differences)} spikes in {CELLS} cells on {module.device.info.name}, plotted in {PLOT}")
    print(f"The largest difference from NEURON's spike times is {differences.max():.1e} ms")
    if differences.max() > SPIKE_TOLERANCE:
        sys.exit("that is too much")


if __name__ == "__main__":
    main()
