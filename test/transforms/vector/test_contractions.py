"""Random contractions give NumPy's result under every strategy."""

from itertools import product
from random import Random

import numpy as np
import pytest
from transforms.vector.programs import Case, affine_map, check, element_of, kinds_of, random_array, type_of, value_type

import pyopt

STRATEGIES = ["dot", "outerproduct", "matmul", "parallelarith"]
ELEMENTS = [("f32", "f32"), ("f64", "f64"), ("i32", "i32"), ("i8", "i8"), ("i8", "i32"), ("f16", "f32"), ("i16", "f32")]

# Which of lhs, rhs and acc a loop indexes.
BATCH, ROW, COLUMN, SUM, LEFT_SUM = (0, 1, 2), (0, 2), (1, 2), (0, 1), (0,)


class Contraction:
    def __init__(self, random, extra_roles):
        if random.random() < 0.5:
            roles = [SUM, *random.choice([[ROW, COLUMN], [ROW, COLUMN], [ROW], [COLUMN]])]
        else:
            roles = [SUM, *random.choices([BATCH, ROW, COLUMN, SUM, *extra_roles], k=random.randint(0, 3))]
        if LEFT_SUM in roles and not any(2 in role for role in roles):  # Only a vector accumulator allows it.
            roles.append(ROW)
        random.shuffle(roles)
        self.is_parallel = [2 in role for role in roles]
        longest_sum = random.choice([1, 3, 3])
        self.extents = [random.randint(1, 3 if parallel else longest_sum) for parallel in self.is_parallel]
        self.loops = [[loop for loop, role in enumerate(roles) if operand in role] for operand in range(3)]
        for loops in self.loops:
            random.shuffle(loops)
        narrow, wide = random.choice(ELEMENTS)
        self.lhs, self.rhs, self.acc = (
            random_array(random, [self.extents[loop] for loop in loops], element, 2 if wide[0] == "f" else 100)
            for loops, element in zip(self.loops, (narrow, narrow, wide))
        )
        self.maps = ", ".join(affine_map(len(roles), loops) for loops in self.loops)

    def expected(self, kind="add", mask=None):
        result, combine = self.acc.copy(), kinds_of(element_of(self.acc))[kind]
        lhs, rhs = self.lhs.astype(result.dtype), self.rhs.astype(result.dtype)
        for point in product(*map(range, self.extents)):
            if mask is None or mask[point]:
                left, right, place = (tuple(point[loop] for loop in loops) for loops in self.loops)
                result[place] = combine(np.multiply(lhs[left], rhs[right]), result[place])
        return result


def vector_case(random):
    c = Contraction(random, [LEFT_SUM])
    kind = random.choice(["add", random.choice(list(kinds_of(element_of(c.acc))))])
    iterators = ", ".join('"parallel"' if parallel else '"reduction"' for parallel in c.is_parallel)
    op = (
        f"vector.contract {{indexing_maps = [{c.maps}], iterator_types = [{iterators}], kind = #vector.kind<{kind}>}}"
        f" %lhs, %rhs, %acc : {type_of(c.lhs)}, {type_of(c.rhs)} into {value_type(c.acc)}"
    )
    if random.random() < 0.6:
        return Case(f"%result = {op}", c.expected(kind), lhs=c.lhs, rhs=c.rhs, acc=c.acc)
    mask = random_array(random, c.extents, "i1")
    body = f"%result = vector.mask %mask {{ {op} }} : {type_of(mask)} -> {value_type(c.acc)}"
    return Case(body, c.expected(kind, mask), lhs=c.lhs, rhs=c.rhs, acc=c.acc, mask=mask)


def linalg_case(random):
    c = Contraction(random, [])
    lhs, rhs, acc = (type_of(array, "memref") for array in (c.lhs, c.rhs, c.acc))
    place = f"%acc_memory[{', '.join(['%c0'] * c.acc.ndim)}] : {acc}"
    body = f"""
        linalg.contract indexing_maps = [{c.maps}]
            ins(%lhs_memory, %rhs_memory : {lhs}, {rhs}) outs(%acc_memory : {acc})
        %result = {f"vector.load {place}, {type_of(c.acc)}" if c.acc.ndim else f"memref.load {place}"}"""
    return Case(body, c.expected(), lhs=c.lhs, rhs=c.rhs, acc=c.acc)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_vector_contract(strategy):
    random = Random(strategy)
    pipeline = f"vector-contract-lowering{{strategy={strategy}}},vector-outerproduct-lowering"
    check([vector_case(random) for _ in range(40)], pipeline, gone="vector.contract")


@pytest.mark.parametrize("optimization", [0, 3])
def test_vector_contract_with_no_pass_named(optimization):
    random = Random(optimization)
    check([vector_case(random) for _ in range(30)], optimization=optimization)


def test_large_contraction_is_a_loop():
    random = Random(0)
    a, b, c = (random_array(random, shape, "i32") for shape in ([32, 9], [32, 32], [9, 32]))
    mask = random_array(random, [32, 9, 32], "i1")
    maps = ", ".join(affine_map(3, loops) for loops in ([0, 1], [2, 0], [1, 2]))
    body = f"""%result = vector.mask %mask {{
        vector.contract {{indexing_maps = [{maps}], iterator_types = ["reduction", "parallel", "parallel"]}}
            %a, %b, %c : {type_of(a)}, {type_of(b)} into {type_of(c)}
    }} : {type_of(mask)} -> {type_of(c)}"""
    case = Case(body, c + np.einsum("km,nk,kmn->mn", a, b, mask), a=a, b=b, c=c, mask=mask)
    module = pyopt.parse(case.function("large"))
    pyopt.run_passes(module, "lower-vectors")
    assert str(module).count("arith.muli") == len(c)
    check([case])


@pytest.mark.parametrize(("strategy", "optimization"), [*((each, 3) for each in STRATEGIES), ("dot", 0)])
def test_linalg_contract(strategy, optimization):
    random = Random(f"{strategy} {optimization}")
    pipeline = f"canonicalize,linalg-generalize,vector-contract-lowering{{strategy={strategy}}}"
    check([linalg_case(random) for _ in range(8)], pipeline, gone="linalg.contract", optimization=optimization)
