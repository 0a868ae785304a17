## Threads, shared memory, atomics and warps for `--kernel` entries. kernlift puts this module on Nim's path.
## Each name means what its namesake in `kernlift.h` does.

import std/macros

{.push checks: off.}
{.pragma: builtin, header: "<kernlift.h>".}

type
  Axes* = tuple[x, y, z: int]
  Word* = int32 | uint32 | int64 | uint64 | int | uint

const
  warpSize* = 32
  fullWarp* = 0xffffffff'u32

template axes(name: untyped, inC: static string) =
  proc name*(): Axes {.inline.} =
    proc x(): csize_t {.importc: "kernlift_" & inC & "_x", builtin.}
    proc y(): csize_t {.importc: "kernlift_" & inC & "_y", builtin.}
    proc z(): csize_t {.importc: "kernlift_" & inC & "_z", builtin.}
    (int(x()), int(y()), int(z()))

axes threadIndex, "thread_index"
axes blockIndex, "block_index"
axes blockDim, "block_dim"
axes gridDim, "grid_dim"
axes globalIndex, "global_index"
axes globalSize, "global_size"

macro shared*(section: untyped): untyped =
  ## `var tile {.shared.}: array[256, float32]` is one variable for each block. It starts with no value.
  result = section
  for definition in result:
    if definition[^1].kind != nnkEmpty:
      error("a shared variable cannot have an initial value", definition)
    let name = if definition[0].kind == nnkPragmaExpr: definition[0][0] else: definition[0]
    let pragmas = if definition[0].kind == nnkPragmaExpr: definition[0][1] else: newNimNode(nnkPragma)
    let declaration = newLit("__attribute__((section(\"kernlift.shared\"))) $# $#")
    pragmas.add(ident"global", ident"noinit", newColonExpr(ident"codegenDecl", declaration))
    definition[0] = nnkPragmaExpr.newTree(name, pragmas)

proc dynamicSharedBytes(): pointer {.importc: "kernlift_dynamic_shared", builtin.}
proc dynamicShared*(T: typedesc): ptr UncheckedArray[T] {.inline.} = cast[ptr UncheckedArray[T]](dynamicSharedBytes())

proc barrier*() {.importc: "kernlift_barrier", builtin.}
proc fence*() {.importc: "kernlift_fence", builtin.}

proc atomicAdd*[T: Word | SomeFloat](place: var T, value: T): T {.importc: "kernlift_atomic_add", builtin, discardable.}
proc atomicMin*[T: Word](place: var T, value: T): T {.importc: "kernlift_atomic_min", builtin, discardable.}
proc atomicMax*[T: Word](place: var T, value: T): T {.importc: "kernlift_atomic_max", builtin, discardable.}
proc atomicAnd*[T: Word](place: var T, value: T): T {.importc: "kernlift_atomic_and", builtin, discardable.}
proc atomicOr*[T: Word](place: var T, value: T): T {.importc: "kernlift_atomic_or", builtin, discardable.}
proc atomicXor*[T: Word](place: var T, value: T): T {.importc: "kernlift_atomic_xor", builtin, discardable.}
proc atomicExchange*[T: Word](place: var T, value: T): T {.importc: "kernlift_atomic_exchange", builtin, discardable.}
proc atomicCompareExchange*[T: Word](place: var T, expected, value: T): T {.
  importc: "kernlift_atomic_compare_exchange", builtin, discardable.}

proc lane*(): int {.importc: "(NI)kernlift_lane", builtin.}
proc warpBarrier*(members: uint32) {.importc: "kernlift_warp_barrier", builtin.}
proc ballot*(members: uint32, predicate: bool): uint32 {.importc: "kernlift_ballot", builtin.}
proc anyLane*(members: uint32, predicate: bool): bool {.importc: "kernlift_any", builtin.}
proc allLanes*(members: uint32, predicate: bool): bool {.importc: "kernlift_all", builtin.}
proc shuffle*[T: Word | SomeFloat](members: uint32, value: T, lane: int): T {.importc: "kernlift_shuffle", builtin.}
proc shuffleUp*[T: Word | SomeFloat](members: uint32, value: T, by: int): T {.importc: "kernlift_shuffle_up", builtin.}
proc shuffleDown*[T: Word | SomeFloat](members: uint32, value: T, by: int): T {.
  importc: "kernlift_shuffle_down", builtin.}
proc shuffleXor*[T: Word | SomeFloat](members: uint32, value: T, bits: int): T {.
  importc: "kernlift_shuffle_xor", builtin.}

{.pop.}
