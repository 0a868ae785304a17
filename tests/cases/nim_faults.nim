# Each of Nim's checks, `raise` and `quit`, in a proc of the user's and in its library.
import std/options

type
  Kind = enum round, square
  Figure = object
    case kind: Kind
    of round: radius: int
    of square: side: int
  Animal = ref object of RootObj
  Cat = ref object of Animal
  Dog = ref object of Animal

method legs(animal: Animal): int {.base.} = 4
method legs(cat: Cat): int = 3

proc at(values: openArray[int], index: int): int =
  # fault 1, item 3: index 3 not in 0 .. 2 [IndexDefect]
  # fault 2, item 0: index out of bounds, the container is empty [IndexDefect]
  values[index]

proc kernel(i: int, input, output: ptr UncheckedArray[uint64]) =
  var result = i
  case input[0]
  of 1: result = at([1, 2, 3], i)
  of 2: result = at([], i)
  # fault 3, item 8: over- or underflow [OverflowDefect]
  of 3: result = i * (1 shl 60)
  # fault 4, item 5: division by zero [DivByZeroDefect]
  of 4: result = 100 div (5 - i)
  # fault 5, item 128: value out of range: 128 notin -128 .. 127 [RangeDefect]
  of 5: result = int8(i)
  of 6:
    let figure = if i < 9: Figure(kind: round, radius: i) else: Figure(kind: square, side: i)
    # fault 6, item 9: field 'radius' is not accessible for type 'Figure' using 'kind = square' [FieldDefect]
    result = figure.radius
  of 7:
    let animal = if i < 2: Animal(Cat()) else: Dog()
    # fault 7, item 2: invalid object conversion [ObjectConversionDefect]
    result = Cat(animal).legs
  # fault 8, item 1: cannot dispatch; dispatcher is nil [NilAccessDefect]
  of 8: result = (if i < 1: Animal() else: nil).legs
  of 9:
    # fault 9, item 11: no room for 11 [ValueError]
    if i > 10: raise newException(ValueError, "no room for " & $i)
  of 10:
    result = some(i).get
    # fault 10, item 4: Can't obtain a value from a `none` [UnpackDefect]
    result = (if i < 4: some(i) else: none(int)).get
  of 11:
    # fault 11, item 6: enough« (exited with status 3)»
    if i > 5: quit("enough", 3)
  else: discard
  output[i] = uint64(result) + input[i]
