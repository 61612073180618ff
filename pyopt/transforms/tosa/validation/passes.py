"""The passes that state which part of the specification a module may use, and that check it."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.dialects import tosa
from pyopt.dialects.tosa.attributes import Extension, Level, SpecificationVersion, TargetEnvAttr
from pyopt.ir import Operation, element_type
from pyopt.passes import Option
from pyopt.passes.base import ModulePass
from pyopt.transforms.tosa.validation import profiles
from pyopt.transforms.tosa.validation.conditions import FAULTS
from pyopt.transforms.tosa.validation.levels import level_faults

_KEY = "tosa.target_env"
_DEFAULT_TARGET = TargetEnvAttr("1.0", "8k", ("pro_int", "pro_fp"), ())
_ROUNDING_EXTENSIONS = {"DOUBLE_ROUND": "doubleround", "INEXACT_ROUND": "inexactround"}
_SETTINGS = ("shift", "multiplier", "table", "pad_const")
"""With the zero points, the operands that only the extension `dynamic` lets vary."""


class AttachTarget(ModulePass, name="tosa-attach-target"):
    """State on the module which version, level, profiles and extensions of TOSA it may use."""

    specification_version = Option("1.0", "The version of the specification", SpecificationVersion.cases)
    level = Option("8k", "The limits on sizes", Level.cases)
    profiles: Option[tuple[str, ...]] = Option((), "The profiles", ("pro_int", "pro_fp"))
    extensions: Option[tuple[str, ...]] = Option((), "The extensions", Extension.cases[1:])

    def run(self, op: Operation) -> None:
        op.attrs[_KEY] = TargetEnvAttr(self.specification_version, self.level, self.profiles, self.extensions)


AttachTarget.options["specification_version"] = AttachTarget.options.pop("specification-version")  # As MLIR spells it.


class Validate(ModulePass, name="tosa-validate"):
    """Refuse tosa ops that the specification does not allow on the module's target."""

    strict_op_spec_alignment = Option(False, "Also check the profiles, the extensions, and each op's own conditions")
    allow_invalid_op_datatype_combinations = Option(False, "Allow an op types that the specification does not list")

    def run(self, op: Operation) -> None:
        stated = (outer.attrs.get(_KEY) for outer in (op, *op.ancestors()))
        target = next((each for each in stated if isinstance(each, TargetEnvAttr)), _DEFAULT_TARGET)
        if target.specification_version == "1.0" and (later := profiles.DRAFT_EXTENSIONS & {*target.extensions}):
            raise op.error(f"asks for the extension '{min(later)}', which version 1.0 of TOSA does not have")
        for each in op.find(tosa.TosaOp):
            for fault in self.faults(each, target):
                raise each.error(fault)

    def faults(self, op: tosa.TosaOp, target: TargetEnvAttr) -> Iterator[str]:
        """Each check takes for granted that the ones before it found nothing."""
        yield from self.type_faults(op)
        if self.strict_op_spec_alignment:
            yield from _missing_features(op, target)
            yield from check(op) if (check := FAULTS.find(type(op))) else ()
        if "dynamic" not in target.extensions and not isinstance(op, tosa.ApplyScaleOp):
            for name in op.declaration.operands.names:
                is_setting = name.endswith("_zp") or name in _SETTINGS or isinstance(op, tosa.SliceShapeOp)
                if is_setting and name != "input" and getattr(op, name).constant is None:
                    yield f"needs the extension 'dynamic', as its '{name}' is no constant"
        needed = _ROUNDING_EXTENSIONS.get(op.rounding_mode) if isinstance(op, tosa.RescaleOp) else None
        if needed and needed not in target.extensions:
            yield f"needs the extension '{needed}' for its rounding"
        if target.level == "8k":
            yield from level_faults(op, target.specification_version)

    def type_faults(self, op: tosa.TosaOp) -> Iterator[str]:
        may_be_unsigned = isinstance(op, tosa.RescaleOp) and not self.strict_op_spec_alignment
        elements = profiles.ELEMENTS | ({"ui8", "ui16", "ui32"} if may_be_unsigned else set())
        for element in map(element_type, op.operand_types + op.result_types):
            if not isinstance(element, tosa.ShapeType) and str(element) not in elements:
                yield f"has elements of '{element}', which the specification does not have"
        allowed = None if self.allow_invalid_op_datatype_combinations else profiles.allowed_signatures(op.name)
        if allowed and (signature := profiles.signature_of(op)) not in allowed:
            yield f"works on {', '.join(signature)}, which no profile or extension of the specification allows it"


def _missing_features(op: tosa.TosaOp, target: TargetEnvAttr) -> Iterator[str]:
    if isinstance(op, tosa.YieldOp | tosa.ApplyScaleOp):
        return
    needs = profiles.needs_of(op)
    if needs.profiles.isdisjoint(target.profiles):
        yield f"needs the profile {' or '.join(sorted(needs.profiles))}, which the target does not have"
    if missing := needs.extensions.difference(target.extensions):
        yield f"needs the extension '{min(missing)}', which the target does not have"
    if needs.is_draft and target.specification_version == "1.0":
        yield "needs version 1.1.draft of the specification"
