# Nim's refs, methods, closure iterators, tables, strings and `echo`, on module-level values that the items share.
import std/[strformat, tables]

type
  Shape = ref object of RootObj
  Square = ref object of Shape
    side: int
  Strip = ref object of Shape
    parts: seq[Shape]

method area(shape: Shape): int {.base.} = 0
method area(shape: Square): int = shape.side * shape.side
method area(shape: Strip): int =
  for part in shape.parts: result += part.area

let small = Square(side: 2)
let shapes = @[Shape(small), Strip(parts: @[Shape(small), Square(side: 5)]), Shape()]
let alias = small
alias.side = 3
let names = {0: "none", 1: "one"}.toTable

iterator upTo(last: int): int {.closure.} =
  for k in 0 .. last: yield k

proc counter(): proc (): int =
  var count = 0
  result = proc (): int = (inc count; count)

proc kernel(i: int, input, output: ptr UncheckedArray[uint64]) =
  let (shape, next, steps) = (shapes[i mod 3], counter(), upTo)
  var seen: Table[string, int]
  for k in steps(i mod 9):
    seen.mgetOrPut($(input[k] mod 3), 0) += next()
  let text = &"{i:03} {names.getOrDefault(i, $shape.area)} {seen.len}"
  if i mod 64 == 1:
    echo text, " ", float(i) / 8, " ", @[i, 2]
    stdout.writeLine seen.getOrDefault("1")
  output[i] = uint64(shape.area * 1000 + text.len * 10 + ord(shape of Square))
