; passes: globalopt,constmerge,globaldce
@read_only = internal global [2 x i32] [i32 1, i32 2]
@same_contents = private unnamed_addr constant [2 x i32] [i32 1, i32 2], align 16
@compared = internal constant [2 x i32] [i32 1, i32 2]
@write_only = internal global i32 0
@volatile = internal global i32 0
@escapes = internal global i32 0
@pointer = global ptr @escapes
declare void @use(ptr, ptr)

define i32 @f(i64 %i) {
  %place = getelementptr i32, ptr @read_only, i64 %i
  %value = load i32, ptr %place
  store i32 %value, ptr @write_only
  store volatile i32 %value, ptr @volatile
  call void @use(ptr @same_contents, ptr @compared)
  %other = load i32, ptr @escapes
  ret i32 %other
}
