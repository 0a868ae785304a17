; The NVVM intrinsics that have a portable meaning, over kernlift's built-ins. `@nvvm.NAME` is `@llvm.nvvm.NAME`.

declare void @__kernlift_barrier()
declare i32 @__kernlift_warp_ballot(i32, i32)
declare i32 @__kernlift_warp_shuffle(i32, i32, i32)
declare i32 @__kernlift_thread_index_x()
declare i32 @__kernlift_thread_index_y()
declare i32 @__kernlift_thread_index_z()
declare i32 @__kernlift_block_dim_x()
declare i32 @__kernlift_block_dim_y()

attributes #0 = { alwaysinline nounwind }
attributes #1 = { alwaysinline nounwind convergent }

define i32 @nvvm.read.ptx.sreg.warpsize() #0 {
  ret i32 32
}

define i32 @nvvm.read.ptx.sreg.laneid() #0 {
  %x = call i32 @__kernlift_thread_index_x()
  %y = call i32 @__kernlift_thread_index_y()
  %z = call i32 @__kernlift_thread_index_z()
  %width = call i32 @__kernlift_block_dim_x()
  %height = call i32 @__kernlift_block_dim_y()
  %plane = mul i32 %z, %height
  %row = add i32 %plane, %y
  %row.start = mul i32 %row, %width
  %thread = add i32 %row.start, %x
  %lane = and i32 %thread, 31
  ret i32 %lane
}

; All threads take part, so the barrier's number makes no difference.
define void @nvvm.barrier.cta.sync.aligned.all(i32 %number) #1 {
  call void @__kernlift_barrier()
  ret void
}

define void @nvvm.barrier.cta.sync.all(i32 %number) #1 {
  call void @__kernlift_barrier()
  ret void
}

define void @nvvm.membar.cta() #0 {
  fence seq_cst
  ret void
}

define void @nvvm.membar.gl() #0 {
  fence seq_cst
  ret void
}

define void @nvvm.membar.sys() #0 {
  fence seq_cst
  ret void
}

define i32 @nvvm.vote.ballot.sync(i32 %members, i1 %predicate) #1 {
  %word = zext i1 %predicate to i32
  %votes = call i32 @__kernlift_warp_ballot(i32 %members, i32 %word)
  ret i32 %votes
}

define i1 @nvvm.vote.any.sync(i32 %members, i1 %predicate) #1 {
  %votes = call i32 @nvvm.vote.ballot.sync(i32 %members, i1 %predicate)
  %any = icmp ne i32 %votes, 0
  ret i1 %any
}

define i1 @nvvm.vote.all.sync(i32 %members, i1 %predicate) #1 {
  %against = xor i1 %predicate, true
  %votes = call i32 @nvvm.vote.ballot.sync(i32 %members, i1 %against)
  %all = icmp eq i32 %votes, 0
  ret i1 %all
}

; Bits 8 to 12 of %control mask the lane's segment, and its low bits give the limit within that segment. A thread
; whose source lies beyond the limit keeps its own value.
define internal i32 @shuffle(i32 %members, i32 %value, i32 %source, i32 %control, i1 %is.up) #1 {
  %lane = call i32 @nvvm.read.ptx.sreg.laneid()
  %clamp = and i32 %control, 31
  %limit = call i32 @within.segment(i32 %clamp, i32 %control)
  %not.below = icmp sge i32 %source, %limit
  %not.above = icmp sle i32 %source, %limit
  %is.valid = select i1 %is.up, i1 %not.below, i1 %not.above
  %chosen = select i1 %is.valid, i32 %source, i32 %lane
  %result = call i32 @__kernlift_warp_shuffle(i32 %members, i32 %value, i32 %chosen)
  ret i32 %result
}

define internal i32 @within.segment(i32 %position, i32 %control) #0 {
  %lane = call i32 @nvvm.read.ptx.sreg.laneid()
  %shifted = lshr i32 %control, 8
  %mask = and i32 %shifted, 31
  %start = and i32 %lane, %mask
  %inner.mask = xor i32 %mask, 31
  %inner = and i32 %position, %inner.mask
  %result = or i32 %start, %inner
  ret i32 %result
}

define i32 @nvvm.shfl.sync.idx.i32(i32 %members, i32 %value, i32 %position, i32 %control) #1 {
  %source = call i32 @within.segment(i32 %position, i32 %control)
  %result = call i32 @shuffle(i32 %members, i32 %value, i32 %source, i32 %control, i1 false)
  ret i32 %result
}

define i32 @nvvm.shfl.sync.up.i32(i32 %members, i32 %value, i32 %distance, i32 %control) #1 {
  %lane = call i32 @nvvm.read.ptx.sreg.laneid()
  %step = and i32 %distance, 31
  %source = sub i32 %lane, %step
  %result = call i32 @shuffle(i32 %members, i32 %value, i32 %source, i32 %control, i1 true)
  ret i32 %result
}

define i32 @nvvm.shfl.sync.down.i32(i32 %members, i32 %value, i32 %distance, i32 %control) #1 {
  %lane = call i32 @nvvm.read.ptx.sreg.laneid()
  %step = and i32 %distance, 31
  %source = add i32 %lane, %step
  %result = call i32 @shuffle(i32 %members, i32 %value, i32 %source, i32 %control, i1 false)
  ret i32 %result
}

define i32 @nvvm.shfl.sync.bfly.i32(i32 %members, i32 %value, i32 %distance, i32 %control) #1 {
  %lane = call i32 @nvvm.read.ptx.sreg.laneid()
  %step = and i32 %distance, 31
  %source = xor i32 %lane, %step
  %result = call i32 @shuffle(i32 %members, i32 %value, i32 %source, i32 %control, i1 false)
  ret i32 %result
}

define float @nvvm.shfl.sync.idx.f32(i32 %members, float %value, i32 %operand, i32 %control) #1 {
  %bits = bitcast float %value to i32
  %moved = call i32 @nvvm.shfl.sync.idx.i32(i32 %members, i32 %bits, i32 %operand, i32 %control)
  %result = bitcast i32 %moved to float
  ret float %result
}

define float @nvvm.shfl.sync.up.f32(i32 %members, float %value, i32 %operand, i32 %control) #1 {
  %bits = bitcast float %value to i32
  %moved = call i32 @nvvm.shfl.sync.up.i32(i32 %members, i32 %bits, i32 %operand, i32 %control)
  %result = bitcast i32 %moved to float
  ret float %result
}

define float @nvvm.shfl.sync.down.f32(i32 %members, float %value, i32 %operand, i32 %control) #1 {
  %bits = bitcast float %value to i32
  %moved = call i32 @nvvm.shfl.sync.down.i32(i32 %members, i32 %bits, i32 %operand, i32 %control)
  %result = bitcast i32 %moved to float
  ret float %result
}

define float @nvvm.shfl.sync.bfly.f32(i32 %members, float %value, i32 %operand, i32 %control) #1 {
  %bits = bitcast float %value to i32
  %moved = call i32 @nvvm.shfl.sync.bfly.i32(i32 %members, i32 %bits, i32 %operand, i32 %control)
  %result = bitcast i32 %moved to float
  ret float %result
}
