import numpy as np
import pytest

import kernlift
from kernlift import _native


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "-a b é"
    folder.mkdir()
    (tmp_path / "gain.h").write_text("#define GAIN (BASE + 1)")
    (folder / "step.c").write_text(
        '#include <stdio.h>\n#include "gain.h"\n'
        "void step(int i, float *x) { x[i] = x[i] * GAIN + 1; }\n"
        'void reads(int i) { fopen("table", "r"); }'
    )
    return folder / "step.c", {"include_dir": tmp_path, "define": "BASE=2"}


def test_the_options_are_all_those_of_the_command_line():
    assert {flag.replace("-", "_") for flag in _native.flags("compile")} == set(kernlift.Options.__annotations__)


def test_fast_math_flags_reach_the_code(source, tmp_path):
    path, options = source
    for flags, is_fused in [([], False), ("nnan", False), (["nnan", "contract"], True)]:
        kernlift.build(path, output=tmp_path / "step.ptx", map="step", target="sm_90", fast_math=flags, **options)
        assert ("fma.rn.f32" in (tmp_path / "step.ptx").read_text()) == is_fused


def test_a_built_file_loads(source, tmp_path):
    path, options = source
    kernlift.build(path, output=tmp_path / "step.klb", map="step", target=["cpu", "sm_75"], **options)
    module, values = kernlift.compile(tmp_path / "step.klb", device="cpu"), np.float32([1, 2])
    module["step"](values, items=2)
    assert (list(module), values.tolist()) == (["step"], [4, 7])
    with pytest.raises(KeyError, match="the code has `step`"):
        module["stop"]


def test_a_refusal_is_an_exception_and_part_of_an_explanation(source):
    path, options = source
    with pytest.raises(kernlift.Refused, match="`reads` cannot run on a device: it opens a file"):
        kernlift.check(path, map="reads", **options)
    assert "it opens a file" in kernlift.explain(path, map="reads", **options)
    assert len(kernlift.explain_data(path, map="reads", **options)["refusals"]) == 1
    assert "map step" in kernlift.explain(path, map="step", target="sm_75", **options)


@pytest.mark.parametrize(
    ("wrong", "error", "message"),
    [
        ({"fast": True}, kernlift.UsageError, "`fast` is not an option; the options are map"),
        ({"fast_math": "quick"}, kernlift.UsageError, "`quick` is not a fast-math flag"),
        ({"vector_width": 3}, kernlift.UsageError, "the widths are"),
        ({"device": "gpu"}, kernlift.UsageError, "`gpu` is not a device"),
        ({"map": "--help"}, kernlift.Error, "`--help`"),
    ],
)
def test_a_wrong_option_names_the_cause(source, wrong, error, message):
    path, options = source
    with pytest.raises(error, match=message):
        kernlift.compile(path, **{"map": "step", "device": "cpu", **options, **wrong})


def test_devices_are_listed():
    assert {"cpu", "ptx-sim", "cuda:0"} <= {info.name for info in kernlift.devices()}
