"""The quick `NamedTuple` behaves as the one that type checkers see."""

import copy
import typing

import pytest

from pyopt.ir import records


@pytest.fixture(params=[typing.NamedTuple, records.NamedTuple], ids=["typing", "records"])
def span(request):
    class Span(request.param):
        start: int
        stop: int = 9

        @property
        def length(self):
            return self.stop - self.start

    return Span


def test_fields(span):
    assert span(1) == span(1, 9) == span(stop=9, start=1) == (1, 9)
    assert (span(2, 5).start, span(2, 5).length) == (2, 3)
    assert span(1)._replace(stop=4)._asdict() == {"start": 1, "stop": 4}
    assert repr(copy.copy(span(1))) == "Span(start=1, stop=9)"


@pytest.mark.parametrize(("values", "named"), [((), {}), ((1, 2, 3), {}), ((1,), {"start": 1}), ((1,), {"step": 1})])
def test_wrong_fields(span, values, named):
    with pytest.raises(TypeError):
        span(*values, **named)
