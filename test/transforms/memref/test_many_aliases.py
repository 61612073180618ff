"""A buffer with more aliases than are followed stays where it is, since one of them may free it."""

import pyopt


def test_free_at_the_end_of_a_long_chain():
    casts = "\n".join(f"%m{at + 1} = memref.cast %m{at} : memref<i8> to memref<i8>" for at in range(300))
    module = pyopt.parse(f"""func.func @f(%c: i1, %given: memref<i8>) {{
        %r = scf.if %c -> memref<i8> {{
          %m0 = memref.alloc() : memref<i8>
          {casts}
          memref.dealloc %m300 : memref<i8>
          scf.yield %m0 : memref<i8>
        }} else {{
          scf.yield %given : memref<i8>
        }}
        return }}""")
    before = str(module)
    pyopt.run_passes(module, "buffer-hoisting")
    assert str(module) == before
