; The built-ins that need no other thread. Offsets are those of code object version 5, and of HSA's dispatch packet.

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}

attributes #0 = { alwaysinline nounwind }

define i32 @__kernlift_thread_index_x() #0 {
  %index = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %index
}

define i32 @__kernlift_thread_index_y() #0 {
  %index = call i32 @llvm.amdgcn.workitem.id.y()
  ret i32 %index
}

define i32 @__kernlift_thread_index_z() #0 {
  %index = call i32 @llvm.amdgcn.workitem.id.z()
  ret i32 %index
}

define i32 @__kernlift_block_index_x() #0 {
  %index = call i32 @llvm.amdgcn.workgroup.id.x()
  ret i32 %index
}

define i32 @__kernlift_block_index_y() #0 {
  %index = call i32 @llvm.amdgcn.workgroup.id.y()
  ret i32 %index
}

define i32 @__kernlift_block_index_z() #0 {
  %index = call i32 @llvm.amdgcn.workgroup.id.z()
  ret i32 %index
}

define i32 @__kernlift_grid_dim_x() #0 {
  %size = call i32 @kernlift.hidden_block_count(i64 0)
  ret i32 %size
}

define i32 @__kernlift_grid_dim_y() #0 {
  %size = call i32 @kernlift.hidden_block_count(i64 4)
  ret i32 %size
}

define i32 @__kernlift_grid_dim_z() #0 {
  %size = call i32 @kernlift.hidden_block_count(i64 8)
  ret i32 %size
}

define i32 @__kernlift_block_dim_x() #0 {
  %size = call i32 @kernlift.hidden_group_size(i64 12)
  ret i32 %size
}

define i32 @__kernlift_block_dim_y() #0 {
  %size = call i32 @kernlift.hidden_group_size(i64 14)
  ret i32 %size
}

define i32 @__kernlift_block_dim_z() #0 {
  %size = call i32 @kernlift.hidden_group_size(i64 16)
  ret i32 %size
}

define i32 @kernlift.hidden_block_count(i64 %offset) #0 {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %place = getelementptr inbounds i8, ptr addrspace(4) %hidden, i64 %offset
  %count = load i32, ptr addrspace(4) %place
  ret i32 %count
}

define i32 @kernlift.hidden_group_size(i64 %offset) #0 {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %place = getelementptr inbounds i8, ptr addrspace(4) %hidden, i64 %offset
  %short = load i16, ptr addrspace(4) %place, !range !{i16 1, i16 1025}
  %size = zext i16 %short to i32
  ret i32 %size
}

@kernlift_dynamic_shared = external addrspace(3) global [0 x i8], align 128

define ptr @__kernlift_dynamic_shared() #0 {
  ret ptr addrspacecast (ptr addrspace(3) @kernlift_dynamic_shared to ptr)
}

define void @__kernlift_trap() #0 {
  call void @llvm.trap()
  unreachable
}

define i1 @__kernlift_takes_ptx() #0 {
  ret i1 false
}

; The dispatch packet's first reserved field.
define i32 @kernlift.always_zero() #0 {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %place = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 10
  %short = load i16, ptr addrspace(4) %place
  %zero = zext i16 %short to i32
  ret i32 %zero
}

; The bytes of each work-item's private memory.
define i32 @kernlift.private_size() #0 {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %place = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 24
  %size = load i32, ptr addrspace(4) %place
  ret i32 %size
}

; The room below %top. The kernel's descriptor has the bytes of its deepest chain of frames, which is set aside twice:
; for the rest of this frame, and for the calls from it. 256 more are for aligning.
define i64 @kernlift.stack_left(i32 %top) #0 {
  %local = alloca i32, addrspace(5)
  %here = ptrtoint ptr addrspace(5) %local to i32
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %kernel_place = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 32
  %descriptor = load ptr addrspace(4), ptr addrspace(4) %kernel_place
  %chain_place = getelementptr inbounds i8, ptr addrspace(4) %descriptor, i64 4
  %chain = load i32, ptr addrspace(4) %chain_place
  %chains = shl i32 %chain, 1
  %spare = add i32 %chains, 256
  %used = add i32 %here, %spare
  %left = call i32 @llvm.usub.sat.i32(i32 %top, i32 %used)
  %wide = zext i32 %left to i64
  ret i64 %wide
}
