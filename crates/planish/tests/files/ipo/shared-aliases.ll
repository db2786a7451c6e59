; passes: globalopt
; Every module has a counter, and all must count in the one whose alias the linker picks.
@own_counter = internal global i32 0
@counter = linkonce_odr hidden alias i32, ptr @own_counter
@complete = weak_odr dso_local alias void (), ptr @base

define weak_odr dso_local void @base() {
  ret void
}

define void @user() {
  store i32 1, ptr @counter
  call void @complete()
  ret void
}
