import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

from pyopt.ir import TensorType, f32
from pyopt.ir.interned import Interned


class Scale(Interned):
    factor: object


def test_values_that_compare_equal_but_differ_stay_apart():
    made = [Scale(0.0), Scale(-0.0), Scale(1), Scale(True), Scale(1.0), Scale((1,)), Scale((True,))]
    assert [repr(each.factor) for each in made] == ["0.0", "-0.0", "1", "True", "1.0", "(1,)", "(True,)"]
    assert Scale(-0.0) is made[1]


def test_a_bool_does_not_spoil_a_number():
    assert str(TensorType((True, 7919), f32)) == str(TensorType((1, 7919), f32)) == "tensor<1x7919xf32>"


def test_threads_get_one_whole_object():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            runs = list(pool.map(lambda _: [TensorType((104729, n), f32) for n in range(2000)], range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert all(a is b and a.shape == (104729, n) for run in runs for n, (a, b) in enumerate(zip(run, runs[0])))


def test_tables_do_not_grow_for_ever(monkeypatch):
    monkeypatch.setattr(Scale._instances, "capacity", 100)
    kept, dropped = Scale("kept"), weakref.ref(Scale("dropped"))
    for number in range(1000):
        Scale(number)
    assert len(Scale._instances) <= 100 and dropped() is None
    assert Scale("kept") is kept
