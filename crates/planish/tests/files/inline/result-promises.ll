; passes: inline,globaldce

declare ptr @find()
declare noundef ptr @find_defined()

define internal ptr @wrapper() {
  %found = call ptr @find()
  ret ptr %found
}

define internal ptr @defined_wrapper() {
  %found = call ptr @find_defined()
  ret ptr %found
}

define ptr @handed_on() {
  %found = call nonnull ptr @wrapper()
  ret ptr %found
}

define ptr @handed_on_where_both_bind() {
  %found = call noundef nonnull ptr @defined_wrapper()
  ret ptr %found
}

; Null is only poison here, but would be undefined behaviour at the inner call.
define ptr @withheld() {
  %found = call nonnull ptr @defined_wrapper()
  ret ptr %found
}
