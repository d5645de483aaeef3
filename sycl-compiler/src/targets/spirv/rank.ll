define i32 @sycl.rank() {
  %x = call i32 @sycl.own_id.x()
  %y = call i32 @sycl.own_id.y()
  %z = call i32 @sycl.own_id.z()
  %width = call i32 @sycl.own_range.x()
  %height = call i32 @sycl.own_range.y()
  %plane = mul i32 %z, %height
  %row = add i32 %plane, %y
  %before = mul i32 %row, %width
  %rank = add i32 %before, %x
  ret i32 %rank
}

define i32 @sycl.group_size() {
  %width = call i32 @sycl.own_range.x()
  %height = call i32 @sycl.own_range.y()
  %depth = call i32 @sycl.own_range.z()
  %plane = mul i32 %width, %height
  %size = mul i32 %plane, %depth
  ret i32 %size
}
