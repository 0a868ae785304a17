## A dot product in the style of the hippo library, but with `+=`, and with Nim's stack traces and checks left on.
## With the argument `host` it fails on the host, and with `device` on the device.

import terms

const runtime = when defined(hipcc): "hip" else: "cuda"
const header = when defined(hipcc): "hip/hip_runtime.h" else: "cuda_runtime.h"

type
  Dim3 {.importcpp: "dim3", header: header, bycopy.} = object
    x, y, z: uint32

let threadIdx {.importc, nodecl.}: Dim3
let blockIdx {.importc, nodecl.}: Dim3
let blockDim {.importc, nodecl.}: Dim3
let gridDim {.importc, nodecl.}: Dim3

proc printf(format: cstring) {.importc, varargs, header: "<stdio.h>".}
proc syncThreads() {.importcpp: "__syncthreads()", header: header.}
proc allocate(memory: ptr Floats, bytes: int): cint {.importcpp: runtime & "MallocManaged(@)", header: header.}
proc synchronize(): cint {.importcpp: runtime & "DeviceSynchronize()", header: header.}
proc launch(kernel: pointer, grid, threads: Dim3, arguments: ptr pointer): cint {.
  importcpp: runtime & "LaunchKernel(@, 0, 0)", header: header.}

{.pragma: global, exportc, codegenDecl: "__global__ $# $#$#".}
{.pragma: shared, noinit, codegenDecl: "__shared__ $# $#".}

const
  Threads = 256
  Blocks = 4
  Length = 33 * 1024

proc dot(a, b, partial: Floats, length, stride, step: int) {.global.} =
  var cache {.shared.}: array[Threads, float]
  let thread = int(threadIdx.x)
  var i = thread + int(blockIdx.x) * int(blockDim.x)
  var sum = 0.0
  while i < length:
    sum += product(a, b, i)
    i += step * int(gridDim.x)
  cache[thread * stride] = sum
  syncThreads()
  var half = int(blockDim.x) div 2
  while half != 0:
    if thread < half:
      cache[thread] += cache[thread + half]
    syncThreads()
    half = half div 2
  if thread == 0:
    partial[blockIdx.x] = cache[0]

proc check(status: cint) =
  if status != 0:
    printf(runtime & " error %d\n", status)
    quit 1

proc run(stride: int) =
  var a, b, partial: Floats
  var (length, stride, step, expected, sum) = (Length, stride, Threads, 0.0, 0.0)
  for memory in [addr a, addr b, addr partial]:
    check allocate(memory, Length * sizeof(float))
  for i in 0 ..< Length:
    (a[i], b[i]) = (float(i), float(2 * i))
    expected += product(a, b, i)
  var arguments = [pointer(addr a), addr b, addr partial, addr length, addr stride, addr step]
  check launch(cast[pointer](dot), Dim3(x: Blocks, y: 1, z: 1), Dim3(x: Threads, y: 1, z: 1), addr arguments[0])
  check synchronize()
  for i in 0 ..< Blocks:
    sum += partial[i]
  printf("device %.0f, host %.0f\n", sum, expected)

proc failOnHost() =
  var values = [1.0]
  discard product(cast[Floats](addr values), cast[Floats](addr values), -1)

var
  cmdCount {.importc.}: cint
  cmdLine {.importc.}: cstringArray

case (if cmdCount > 1: $cmdLine[1] else: "")
of "host": failOnHost()
of "device": run(stride = 2)
else: run(stride = 1)
