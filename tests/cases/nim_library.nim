# Nim's `math` and `algorithm` on a `seq`, with a closure, and variables that top-level code sets up.
# words: 3
# ulps: 1
import std/[algorithm, math]

const scale = 0.25
let weights = @[3.0, sqrt(2.0), 0.5]
var squares: array[8, int]
for k in 0 ..< 8:
  squares[k] = k * k

proc kernel(i: int, input, output: ptr UncheckedArray[uint64]) =
  var values: seq[float]
  for k in 0 .. i mod 7 + 2:
    values.add float(input[(i + k) mod 256] shr 54) * scale
  let centre = sum(values) / float(values.len)
  values.sort(proc (a, b: float): int = cmp(abs(a - centre), abs(b - centre)))
  var total = 0.0
  for k, value in values:
    total += floor(value * weights[k mod 3]) * float(k + 1)
  output[3 * i] = uint64(total) shl 8
  output[3 * i + 1] = uint64(gcd(i, 360) + squares[i mod 8] * 2 ^ 9) shl 8
  output[3 * i + 2] = cast[uint64](exp(values[0] / 100))
