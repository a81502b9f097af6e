"""What compiled loops share.

A first run waits for numba, whose time goes mostly into NumPy's functions and into counting references. So a loop gets
its arrays from Python, and makes none.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

U = np.uint64
"""An unsigned index spares the check for a negative one."""
LANES = 16
"""Numbers of single precision in a cache line."""


_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a loop that Python calls, and keep it on disk. It cannot make an array, and x / 0 raises nothing."""
    return njit(function, cache=True, **_OPTIONS, **options)


def helper(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function that only kernels call. Keep it in their module, whose changes alone renew their cache."""
    return njit(function, no_cpython_wrapper=True, **_OPTIONS, **options)


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """prefetch(array, index) starts to fetch that element from memory. An index past the end does no harm."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(call, [address, *map(cgutils.int32_t, (0, 3, 1))])  # to read, into every cache, as data
        return context.get_dummy_value()

    return types.void(array, types.int64), emit


@intrinsic
def add_lines(_: Any, out: Any, start: Any, table: Any, lines: Any) -> Any:
    """add_lines(out, start, table, lines) does out[:] = start + table[lines[0]] + table[lines[1]] + ..., in that order.

    Each is a contiguous run of LANES numbers of single precision. The result has a bit for each sum above 0. numba
    would add so few numbers one at a time.
    """
    line = ir.VectorType(ir.FloatType(), LANES)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        to, first, rows = (
            builder.bitcast(context.make_array(kind)(context, builder, value).data, line.as_pointer())
            for kind, value in zip((out, start, table), arguments, strict=False)
        )
        total = builder.load(first, align=4)
        for place in cgutils.unpack_tuple(builder, arguments[3]):
            total = builder.fadd(total, builder.load(builder.gep(rows, [place]), align=4))
        builder.store(total, to, align=4)
        above = builder.fcmp_ordered(">", total, ir.Constant(line, None))
        return builder.zext(builder.bitcast(above, ir.IntType(LANES)), ir.IntType(64))

    if all(kind.dtype == types.float32 and kind.layout == "C" for kind in (out, start, table)):
        return types.uint64(out, start, table, lines), emit
    return None
