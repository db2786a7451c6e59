; passes: early-cse
; A function returns 1 if the write in the middle cannot touch what was stored first.

define i32 @apart_fields_of_any_elements(ptr %a, i64 %i, i64 %j) {
  %p = getelementptr inbounds { i32, i32, i32 }, ptr %a, i64 %i, i32 0
  %q = getelementptr inbounds { i32, i32, i32 }, ptr %a, i64 %j, i32 1
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @may_meet_by_wrapping(ptr %a, i64 %i, i64 %j) {
  %p = getelementptr { i32, i32, i32 }, ptr %a, i64 %i, i32 0
  %q = getelementptr { i32, i32, i32 }, ptr %a, i64 %j, i32 1
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @apart_neighbours(ptr %a, i32 %i) {
  %next = add nsw i32 %i, 1
  %p = getelementptr i32, ptr %a, i32 %i
  %q = getelementptr i32, ptr %a, i32 %next
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @apart_header_and_items(ptr %a, i32 %i) {
  %index = zext i32 %i to i64
  %item = getelementptr inbounds { i32, [0 x i32] }, ptr %a, i64 0, i32 1, i64 %index
  store i32 1, ptr %a
  store i32 2, ptr %item
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @may_reach_back_to_the_header(ptr %a, i64 %index) {
  %item = getelementptr inbounds { i32, [0 x i32] }, ptr %a, i64 0, i32 1, i64 %index
  store i32 1, ptr %a
  store i32 2, ptr %item
  %v = load i32, ptr %a
  ret i32 %v
}
