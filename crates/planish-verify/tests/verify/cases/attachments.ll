declare void @g()
!10 = !{!"root"}
!11 = !{!"int", !10, i64 0}
!12 = !{!"float", !10, i64 0}
!13 = !{!"pair", !11, i64 0, !12, i64 4}

;; valid
define void @f(ptr %p) { load i8, ptr %p, !tbaa !{!13, !12, i64 4}, !range !{i8 -3, i8 0, i8 2, i8 4}  ret void }
;; error: does not lead through the type accessed
define void @f(ptr %p) { load i8, ptr %p, !tbaa !{!13, !11, i64 4}  ret void }
;; error: points into a scalar
define void @f(ptr %p) { load i8, ptr %p, !tbaa !{!13, !12, i64 5}  ret void }
;; error: must be a scalar type
define void @f(ptr %p) { load i8, ptr %p, !tbaa !{!13, !13, i64 0}  ret void }
;; error: has a cycle
define void @f(ptr %p) { load i8, ptr %p, !tbaa !{!0, !11, i64 0}  ret void }
!0 = !{!"loop", !0, i64 0, !11, i64 8}
;; valid
define void @f(ptr %p) { load i8, ptr %p, !tbaa !{!1, !0, i64 4, i64 4}  ret void }
!0 = !{!10, i64 4, !"int"}
!1 = !{!10, i64 8, !"pair", !0, i64 0, i64 4, !0, i64 4, i64 4}
;; error: neither overlap nor touch
define void @f(ptr %p) { load i8, ptr %p, !range !{i8 0, i8 2, i8 2, i8 4}  ret void }
;; error: neither overlap nor touch
define void @f(ptr %p) { load i8, ptr %p, !range !{i8 1, i8 2, i8 4, i8 5, i8 9, i8 1}  ret void }
;; error: neither empty nor full
define void @f(ptr %p) { load i8, ptr %p, !range !{i8 0, i8 0}  ret void }
;; error: of the type that they describe
define void @f(ptr %p) { load i8, ptr %p, !range !{i16 0, i16 1}  ret void }
;; error: !nonnull: it can be only on a load of a pointer
define void @f(ptr %p) { load i8, ptr %p, !nonnull !{}  ret void }
;; error: power of two
define void @f(ptr %p) { load ptr, ptr %p, !align !{i64 3}  ret void }
;; error: one positive float
define void @f() { fadd float 0.0, 0.0, !fpmath !{float -1.0}  ret void }
;; error: there must be 2 weights, not 1
define void @f(i1 %c) { br i1 %c, label %a, label %a, !prof !{!"branch_weights", i32 1}  a: ret void }
;; valid
define void @f(i1 %c) { select i1 %c, i8 0, i8 1, !prof !{!"branch_weights", !"expected", i32 1, i32 9}  ret void }
;; error: a scope must hold
define void @f(ptr %p) { load i8, ptr %p, !noalias !{!10}  ret void }
;; error: an empty distinct node
define void @f(ptr %p) { load i8, ptr %p, !llvm.access.group !{!10}  ret void }
;; error: a call stack must be
define void @f() { call void @g(), !memprof !{!{!10, !"cold"}}  ret void }
;; error: accesses or orders memory
define void @f() { add i8 0, 0, !mmra !{!"a", !"b"}  ret void }
;; error: what may be captured
define void @f(ptr %p) { store ptr %p, ptr %p, !captures !{!"all"}  ret void }
;; error: the bounds must be integers
define void @f(ptr %p) { load i8, ptr %p, !range !{i8 0, i8 ptrtoint (ptr @g to i8)}  ret void }
