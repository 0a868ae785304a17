## Nothing here is inline, so Nim writes none of it into the kernel's file.

type
  Floats* = ptr UncheckedArray[float]
  Term = object
    value, sign: float

const Signs = [1.0, 1.0, -1.0]

proc signed(term: Term): float = term.value * term.sign

proc product*(a, b: Floats, i: int): float =
  assert i >= 0
  signed Term(value: a[i] * b[i], sign: Signs[i mod 3])
