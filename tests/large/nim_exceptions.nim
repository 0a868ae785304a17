# Exceptions that Nim code catches, and those that get past its handlers.
import std/strutils

type Rejected = object of CatchableError
  code: int

proc vetted(n: int): int =
  if n mod 3 == 0: raise (ref Rejected)(msg: "a multiple of three", code: n)
  n

proc kernel(i: int, input, output: ptr UncheckedArray[uint64]) =
  let digits = if i mod 4 == 0: "x" else: $(input[i] shr 40)
  let few = [1, 2, 3]
  var total = 0
  try:
    total = vetted(i) + parseInt(digits)
  except Rejected as error:
    total = error.code + error.msg.len
  except ValueError:
    total = getCurrentExceptionMsg().len
  finally:
    total *= 7
  try: total += few[i mod 5]
  except IndexDefect: total += 1000
  output[i] = uint64(total)
  try:
    # fault 1, item 0: invalid integer: x [ValueError]
    if input[0] == 1: total = parseInt(digits)
    # fault 2, item 3: index 3 not in 0 .. 2 [IndexDefect]
    if input[0] == 2: total = few[i]
  except IOError:
    discard
