"""Inputs for the kernels of hh.mod and expsyn.mod, and what the same C++ makes of them natively."""

import ctypes
import re
import subprocess

import numpy as np

INSTANCES, PADDED = 333, 336
STRUCTS = {"nt": "nt.", "ml": "ml.", "ml.instance": "instance.", "ml.instance.global": "store."}
random = np.random.default_rng(1)


def case(mechanism, source, nodes, **store):
    """Each field's path, with its value. Every array of the instance gets numbers between 0.1 and 1."""
    instance = re.search(r"struct \w+_Instance  \{(.*?)\n    \};", open(source).read(), re.S)[1]
    fields = {
        f"ml.instance.{name}": random.uniform(0.1, 1, PADDED) for name in re.findall(r"double\* (\w+)\{", instance)
    }
    fields |= {f"ml.instance.global.{name}": value for name, value in store.items()}
    fields |= {
        f"nt.{name}": random.uniform(1, 2, PADDED) for name in ["_actual_rhs", "_actual_d", "_shadow_rhs", "_shadow_d"]
    }
    return (
        mechanism,
        source,
        fields
        | {
            "nt._dt": 0.025,
            "nt._actual_v": random.uniform(-80, 40, nodes),
            "ml.nodecount": INSTANCES,
            "ml._nodecount_padded": PADDED,
            "ml.nodeindices": np.int32(random.permutation(INSTANCES) % nodes),
            "ml.pdata": np.int32(random.integers(0, nodes, 6 * PADDED)),
        },
    )


def native(flags, mechanism, source, fields):
    """A function that runs a kernel on a copy of such fields, and returns the copy."""
    lines = []
    for at, path in enumerate(fields):
        holder, name = path.rsplit(".", 1)
        field = STRUCTS[holder] + name
        lines.append(f"set({field}, values[{at}]);")
    open("driver.cpp", "w").write(f"""#include "{source}"
using namespace coreneuron;
double coreneuron::celsius;
template <class T> void set(T *&field, void *value) {{ field = (T *)value; }}
template <int N> void set(double (&field)[N], void *value) {{ memcpy(field, value, sizeof field); }}
void set(double &field, void *value) {{ field = *(double *)value; }}
void set(int &field, void *value) {{ field = *(long *)value; }}
extern "C" __attribute__((visibility("default"))) void run(int is_state, void **values) {{
    static NrnThread nt; static Memb_list ml; static {mechanism}_Instance instance; auto &store = *instance.global;
    ml.instance = &instance;
    {" ".join(lines)}
    (is_state ? nrn_state_{mechanism} : nrn_cur_{mechanism})(&nt, &ml, 0);
}}""")
    shared = (
        "-shared -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections -Wl,--gc-sections -ffp-contract=off -w"
    )
    subprocess.run([*flags, *shared.split(), "--driver-mode=g++", "driver.cpp", "-o", f"{mechanism}.so"], check=True)
    library = ctypes.CDLL(f"./{mechanism}.so")

    def run(kernel, fields):
        copy = {path: np.array(value) for path, value in fields.items()}
        library.run(kernel == "state", (ctypes.c_void_p * len(copy))(*(value.ctypes.data for value in copy.values())))
        return copy

    return run


def save(name, fields):
    for argument in "nt", "ml":
        np.savez(f"{name}.{argument}.npz", **{path[3:]: it for path, it in fields.items() if path.startswith(argument)})


def prepare(flags, devices):
    """Prints each launch's name and entry."""
    tables = {f"t_{name}": random.uniform(0.1, 1, 201) for name in "minf hinf ninf mtau htau ntau".split()}
    hh = case("hh", "hh.cpp", INSTANCES, usetable=0.0, tmin_rates=-100.0, mfac_rates=1.0, **tables)
    # All synapses are on three nodes.
    for mechanism, source, fields in hh, case("ExpSyn", "expsyn.cpp", 3):
        run = native(flags, mechanism, source, fields)
        launches = [("state", "state", fields), ("cur", "cur", fields)]
        if mechanism == "hh":
            launches.append(("table", "state", fields | {"ml.instance.global.usetable": 1.0}))
        for name, kernel, fields in launches:
            expected = run(kernel, fields)
            assert any(np.any(expected[path] != fields[path]) for path in fields)
            save(f"{name}_{mechanism}.native", expected)
            for device in devices:
                save(f"{name}_{mechanism}.{device}", fields)
            print(f"{name}_{mechanism}", f"nrn_{kernel}_{mechanism}")


def largest_error(launches, devices):
    """Relative, over every number of every field."""
    errors = []
    for launch in launches:
        for argument in "nt", "ml":
            expected = np.load(f"{launch}.native.{argument}.npz")
            for given in (np.load(f"{launch}.{device}.{argument}.npz") for device in devices):
                errors += [
                    np.max(np.abs(given[path] - it) / np.maximum(np.abs(it), 1e-300)) for path, it in expected.items()
                ]
    return np.max(errors)
