"""The names that a header cannot give to a function, because C, C++ or the C library has taken them."""

import ctypes
import re
from contextlib import suppress
from functools import cache

from pyopt.backend.loader import defines

_KEYWORDS = """alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t
class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue contract_assert
decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline
int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch template
this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void volatile
wchar_t while xor xor_eq"""

# What compilers and the standard headers define besides the library's symbols.
_PREDEFINED = r"""linux unix i386 std NULL EOF FILE BUFSIZ I NAN INFINITY HUGE_VAL[FL]? RAND_MAX EXIT_(SUCCESS|FAILURE)
SEEK_(SET|CUR|END) E(DOM|RANGE|ILSEQ) M_(E|PI|PI_[24]|[12]_PI|LN2|LN10|LOG2E|LOG10E|SQRT2|SQRT1_2|2_SQRTPI) CHAR_BIT
(FLT|L?DBL|FP)_[A-Z_0-9]+ (U?INT\w*|PTRDIFF|SIZE|SIG_ATOMIC|WCHAR|WINT|[SU]?CHAR|U?SHRT|U?L?LONG)_(MIN|MAX|WIDTH|C)
u?int(\d+|_least\d+|_fast\d+|ptr|max)_t (s?size|ptrdiff|max_align|nullptr|wint|l*div|time|clock|off|fpos|float|double)_t
assert errno offsetof alloca complex imaginary noreturn unreachable va_(list|start|arg|copy|end) at(_quick_)?exit
fpclassify signbit(f|l|d\d+)? is(finite|normal|unordered|less|lessequal|lessgreater|greater|greaterequal)
(fabs|nan|finite|isinf|isnan)d\d+ (ceil|floor|copysign|fabs|fma|fmax|fmin|nan)f16
(nearbyint|rint|round|roundeven|sqrt|trunc)f16
ffsimax pow10[fl]? gamma[fl]?_r (f?printf|f?puts)_unlocked coro_(destroy|done|promise|resume)"""


def why_taken(name: str) -> str | None:
    """Why C or C++ cannot have a function of its own by this name."""
    if name in _KEYWORDS.split():
        return "a keyword of C or C++"
    if name == "main":
        return "that of a C program's entry point"
    if re.match(r"_[_A-Z]", name):
        return "reserved for the C compiler"
    if re.fullmatch("|".join(_PREDEFINED.split()), name) or any(defines(library, name) for library in _c_library()):
        return "taken by the C library"
    return None


@cache
def _c_library() -> list[ctypes.CDLL]:
    """This machine's stands for the target's."""
    libraries = []
    for name in ("libc.so.6", "libm.so.6", "libSystem.dylib"):
        with suppress(OSError):
            libraries.append(ctypes.CDLL(name))
    return libraries
