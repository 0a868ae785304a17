import contextlib
import ctypes
import dataclasses
import functools
import threading
from pathlib import Path

import numpy as np
import pytest

import kernlift

MAPS = ["scale", "locate", "echo", "positive", "greet", "await_answer", "tally"]


@functools.cache
def loaded(device):
    source = Path(__file__).with_name("kernels.c")
    return kernlift.compile(source, device=device, map=MAPS, kernel="reverse", loop=["halve", "add_up"], heap="1M")


@pytest.fixture(params=["cpu", "ptx-sim", "cuda"])
def module(request):
    return loaded(request.param)


def test_maps_kernels_and_loops_change_their_arrays(module):
    out = np.zeros((2, 3), np.float32)
    assert module["scale"](0.5, np.arange(6, dtype=np.float32), out, items=np.int64(5)) > 0
    assert out.tolist() == [[0, 0.5, 1], [1.5, 2, 0]]
    numbers = np.arange(6, dtype=np.int32)
    module["reverse"](numbers, grid=2, block=(3,), shared=12)
    assert numbers.tolist() == [2, 1, 0, 5, 4, 3]
    values = np.array([2.0, 6.0, 8.0])
    module["halve"](2, values)
    assert values.tolist() == [1, 3, 8]
    module["scale"](1, np.zeros(0, np.float32), np.zeros(0, np.float32), items=0)


def test_every_kind_of_number_arrives(module):
    out = np.zeros(4)
    module["echo"](np.True_, np.int8(-3), 2**64 - 1, np.float32(0.5), out, items=1)
    assert out.tolist() == [1, -3, 2.0**64, 0.5]
    for small, large in [(128, 0), (0, 2**64), (0, -1), (0.5, 0)]:
        with pytest.raises(kernlift.UsageError, match="argument [23] of `echo`"):
            module["echo"](False, small, large, 1, out, items=1)


def test_the_cpu_uses_the_arrays_own_memory():
    data, address = np.zeros(9, np.int8)[1:], np.zeros(1, np.uint64)
    data.flags.writeable = False
    loaded("cpu")["locate"](data, address, items=1)
    assert address[0] == data.ctypes.data


def misaligned(values):
    array = np.zeros(values.nbytes + 1, np.uint8)[1:].view(values.dtype).reshape(values.shape)
    array[...] = values
    return array


@pytest.mark.parametrize(
    "lay_out", [np.asfortranarray, lambda it: it.astype(">f4"), lambda it: it.repeat(2, 1)[:, ::2], misaligned]
)
def test_any_layout_is_read_and_written_in_cs_order(module, lay_out):
    values = np.arange(6, dtype=np.float32).reshape(2, 3)
    out = lay_out(np.full_like(values, 9))
    module["scale"](2, lay_out(values), out, items=4)
    assert out.tolist() == [[0, 2, 4], [6, 9, 9]]


def test_an_array_may_be_passed_twice_but_not_overlap_another(module):
    values = np.arange(4, dtype=np.float32)
    module["scale"](3, values, values, items=4)
    assert values.tolist() == [0, 3, 6, 9]
    module["scale"](1, values[1::2], values[::2], items=2)
    assert values.tolist() == [3, 3, 9, 9]
    with pytest.raises(kernlift.UsageError, match="`to` may be written, and overlaps `from`"):
        module["scale"](3, values[1:], values[:3], items=3)


def test_an_array_stays_on_its_device(module):
    array = module.device.array([[1, 2], [3, 4]], np.float32)
    for _ in range(3):
        module["scale"](2, array, array, items=4)
    assert array.numpy().tolist() == [[8, 16], [24, 32]]
    array.write([5, 6])
    assert array.numpy().tolist() == [[5, 6], [5, 6]]
    with pytest.raises(kernlift.UsageError, match="belongs to another device"):
        module["scale"](2, kernlift.Device("ptx-sim").zeros(4, np.float32), array, items=4)


def test_a_shape_may_be_of_numpys_integers():
    device = kernlift.Device("cpu")
    assert device.zeros(np.int64(3)).numpy().tolist() == [0, 0, 0]
    assert device.zeros((np.uint8(20), np.uint8(20))).numpy().shape == (20, 20)


@dataclasses.dataclass
class Input:
    values: np.ndarray
    count: int


def test_structs_come_from_dicts_dataclasses_and_npz_files(module, tmp_path):
    values, scaled, total = np.float32([1, 2, 3]), np.zeros(6, np.float32)[::2], np.array(10.0)
    module["add_up"]({"total": total, "gain": np.float64(2), "input": Input(values, 3), "scaled": scaled})
    assert (total, scaled.tolist()) == (22, [2, 4, 6])
    np.savez(tmp_path / "input.npz", values=values, count=2)
    on_device = module.device.zeros(3, np.float32)
    module["add_up"]({"input": np.load(tmp_path / "input.npz"), "gain": 3, "scaled": on_device})
    assert on_device.numpy().tolist() == [3, 6, 0]
    module["add_up"]({"input": {}, "total": total})
    assert total == 22


def test_a_structs_read_only_array_stays_as_it_is(module):
    frozen, total = np.frombuffer(np.float32([1, 2]).tobytes(), np.float32), np.zeros(())
    module["add_up"]({"input.values": frozen, "input.count": 2, "gain": 5.0, "scaled": frozen, "total": total})
    assert (frozen.tolist(), total) == ([1, 2], 15)


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ({"input": {"cout": 1}}, "`input.cout` is no field of `Input`, which has values, count"),
        ({"input": {"values": np.zeros(2)}}, "`input.values` is `\\*const f32`, and the buffer holds f64"),
        ({"input": {"values": [1]}}, "`job.input.values` is a list, not"),
        ({"input": {"count": 2**31}}, "its field `input.count` is `i32`"),
    ],
)
def test_a_wrong_struct_names_the_field(job, message):
    with pytest.raises(kernlift.UsageError, match=message):
        loaded("cpu")["add_up"](job)


def test_a_fault_is_an_exception_and_the_other_items_run(module):
    out = np.zeros(4, np.int32)
    with pytest.raises(kernlift.Fault, match=r"^item 1 failed at .*kernels\.c:14") as raised:
        module["positive"](np.int32([5, 0, 7, -1]), out, items=4)
    assert (raised.value.item, raised.value.line, out.tolist()) == (1, 14, [5, 0, 7, 0])
    assert "numbers[i] > 0" in raised.value.message


def test_an_array_within_a_struct_keeps_the_other_items_results(module):
    seen = np.zeros(3, np.int32)
    with pytest.raises(kernlift.Fault, match="^item 1 failed"):
        module["tally"]({"seen": seen}, items=3)
    assert seen.tolist() == [1, 0, 3]


def test_a_launch_that_cannot_print_keeps_its_results(module):
    seen = np.zeros(3, np.int32)
    with contextlib.redirect_stdout(None), pytest.raises(kernlift.Error, match="cannot write what the kernel printed"):
        module["tally"]({"seen": seen}, items=1)
    assert seen.tolist() == [1, 0, 0]


def test_printing_goes_through_sys(module, capsys):
    module["greet"](items=2)
    assert capsys.readouterr().out == "item 0\nitem 1\n"


def test_a_launch_lets_other_threads_run():
    flags = np.zeros(3, np.int32)

    def answer():
        while not flags[0]:
            pass
        flags[1] = 1

    threading.Thread(target=answer, daemon=True).start()
    loaded("cpu")["await_answer"](flags, items=1)
    assert flags[2] == 1


FLOATS = np.zeros(4, np.float32)


@pytest.mark.parametrize(
    ("args", "shape", "message"),
    [
        ((1, FLOATS), {"items": 1}, r"takes 3 arguments \(gain, from, to\), but got 2"),
        ((1, np.zeros(4), FLOATS), {"items": 1}, "`from: \\*const f32`, but the buffer holds f64"),
        ((1, [1.0], FLOATS), {"items": 1}, "`from` is a list, not"),
        ((1, np.array([None]), FLOATS), {"items": 1}, "holds Python's objects"),
        ((1, FLOATS, np.frombuffer(bytes(16), np.float32)), {"items": 1}, "`to` is a read-only array"),
        (("1", FLOATS, FLOATS), {"items": 1}, "`gain` is a str, not"),
        ((1, FLOATS, FLOATS), {}, "a map needs `items`"),
        ((1, FLOATS, FLOATS), {"items": -1}, "`items` cannot be -1"),
        ((1, FLOATS, FLOATS), {"items": 1.5}, "`items` cannot be 1.5"),
        ((1, FLOATS, FLOATS), {"grid": 1}, "either `items`, or `grid` and `block`"),
        ((1, FLOATS, FLOATS), {"grid": 1, "block": 1}, "is a map"),
    ],
)
def test_a_wrong_launch_names_the_cause(args, shape, message):
    with pytest.raises(kernlift.UsageError, match=message):
        loaded("cpu")["scale"](*args, **shape)


class Foreign:
    """Another library's array. NumPy describes the view, and the description is then moved to a device."""

    def __init__(self, view, device=(1, 0), address=None):
        self.view, self.device, self.address = view, device, address

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, stream=None, **_):
        capsule = self.view.__dlpack__()
        if self.address is not None:
            assert stream == 1
            unwrap = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
            tensor = unwrap(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
            ctypes.c_uint64.from_address(tensor).value = self.address
            (ctypes.c_int32 * 2).from_address(tensor + 8)[:] = self.device
        return capsule


def test_arrays_of_other_libraries_come_through_dlpack():
    module = loaded("cuda")
    theirs, like = module.device.zeros(8, np.float32), np.zeros((2, 3), np.float32)
    module["scale"](2, Foreign(np.arange(6, dtype=np.float32)), Foreign(like, (2, 0), theirs.address + 4), items=6)
    assert theirs.numpy().tolist() == [0, 0, 2, 4, 6, 8, 10, 0]
    for wrong, message in [
        (Foreign(like.T, (2, 0), theirs.address), "must be contiguous"),
        (Foreign(like, (2, 1), theirs.address), "is on cuda:1, not on cuda:0"),
        (Foreign(like.view(np.int32), (2, 0), theirs.address), "holds i32"),
    ]:
        with pytest.raises(kernlift.UsageError, match=message):
            module["scale"](2, FLOATS, wrong, items=1)
