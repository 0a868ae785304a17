; Where threads meet. A warp is 32 lanes, and so one half of a wave of 64. A wave's lanes are in step already.

attributes #0 = { alwaysinline convergent nounwind }

define i32 @kernlift.lane() #0 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  ret i32 %lane
}

; The bits of this thread's warp, of one for each lane of the wave.
define i32 @kernlift.own_warp(i64 %lanes) #0 {
  %lane = call i32 @kernlift.lane()
  %first = and i32 %lane, 32
  %shift = zext i32 %first to i64
  %shifted = lshr i64 %lanes, %shift
  %own = trunc i64 %shifted to i32
  ret i32 %own
}

; It counts waves, and not those that have ended.
define void @__kernlift_barrier() #0 {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define void @__kernlift_warp_barrier(i32 %members) #0 {
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.wave.barrier()
  fence syncscope("wavefront") acquire
  ret void
}

define i32 @__kernlift_warp_ballot(i32 %members, i32 %predicate) #0 {
  %vote = icmp ne i32 %predicate, 0
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
  %own = call i32 @kernlift.own_warp(i64 %votes)
  %counted = and i32 %own, %members
  ret i32 %counted
}

define i32 @__kernlift_warp_shuffle(i32 %members, i32 %value, i32 %wanted) #0 {
  %lane = call i32 @kernlift.lane()
  %first = and i32 %lane, 32
  %in_warp = and i32 %wanted, 31
  %source = or i32 %first, %in_warp
  %address = shl i32 %source, 2
  %theirs = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %value)
  ret i32 %theirs
}

; Whether a lane may go on in this round. %live has those that had not ended when it began.

define i1 @kernlift.is_first(i64 %live) #0 {
  %first = call i64 @llvm.cttz.i64(i64 %live, i1 true)
  %narrow = trunc i64 %first to i32
  %lane = call i32 @kernlift.lane()
  %is_first = icmp eq i32 %lane, %narrow
  ret i1 %is_first
}

define i1 @kernlift.all_are_here(i64 %live) #0 {
  %here = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %all = icmp eq i64 %here, %live
  ret i1 %all
}

define i1 @kernlift.members_are_here(i64 %live, i32 %members) #0 {
  %here = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %elsewhere = xor i64 %live, %here
  %own = call i32 @kernlift.own_warp(i64 %elsewhere)
  %missing = and i32 %own, %members
  %all = icmp eq i32 %missing, 0
  ret i1 %all
}
