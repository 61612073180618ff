"""Arithmetic on complex numbers."""

from pyopt.dialects.complex.attributes import NumberAttr
from pyopt.dialects.complex.ops import ConstantOp, CreateOp, BitcastOp, UnaryOp, RealValuedOp, PartOp, ReOp, ImOp, AbsOp, AngleOp, FunctionOp, NegOp, ConjOp, SignOp, SqrtOp, RsqrtOp, ExpOp, Expm1Op, LogOp, Log1pOp, SinOp, CosOp, TanOp, TanhOp, ArithmeticOp, AddOp, SubOp, MulOp, DivOp, PowOp, Atan2Op, PowiOp, ComparisonOp, EqualOp, NotEqualOp, COMPLEX, is_number, part_type

__all__ = ['AbsOp', 'AddOp', 'AngleOp', 'ArithmeticOp', 'Atan2Op', 'BitcastOp', 'COMPLEX', 'ComparisonOp', 'ConjOp', 'ConstantOp', 'CosOp', 'CreateOp', 'DivOp', 'EqualOp', 'ExpOp', 'Expm1Op', 'FunctionOp', 'ImOp', 'Log1pOp', 'LogOp', 'MulOp', 'NegOp', 'NotEqualOp', 'NumberAttr', 'PartOp', 'PowOp', 'PowiOp', 'ReOp', 'RealValuedOp', 'RsqrtOp', 'SignOp', 'SinOp', 'SqrtOp', 'SubOp', 'TanOp', 'TanhOp', 'UnaryOp', 'is_number', 'part_type']
