# Block-level Nim: shared memory of both kinds, barriers, an atomic and a shuffle.
# launch: grid 2 block 64 shared 512
# words: 3
import kernlift

proc kernel(input, output: ptr UncheckedArray[uint64]) =
  var partial {.shared.}: array[64, float32]
  var odd {.shared.}: uint32
  let (thread, i, reversed) = (threadIndex().x, globalIndex().x, dynamicShared(uint64))
  partial[thread] = float32(input[i] shr 56)
  reversed[blockDim().x - 1 - thread] = input[i]
  if thread == 0: odd = 0
  barrier()
  atomicAdd(odd, uint32(input[i] and 1))
  var step = blockDim().x div 2
  while step > 0:
    if thread < step: partial[thread] += partial[thread + step]
    barrier()
    step = step div 2
  output[3 * i] = uint64(partial[0]) shl 8 or odd
  output[3 * i + 1] = reversed[thread]
  output[3 * i + 2] = shuffleXor(fullWarp, input[i], 1) + uint64(lane())

proc expected(i: int, input, output: ptr UncheckedArray[uint64]) =
  let first = i - i mod blockDim().x
  for k in first ..< first + blockDim().x:
    output[3 * i] += input[k] shr 56 shl 8 + (input[k] and 1)
  output[3 * i + 1] = input[2 * first + blockDim().x - 1 - i]
  output[3 * i + 2] = input[i xor 1] + uint64(i mod warpSize)
