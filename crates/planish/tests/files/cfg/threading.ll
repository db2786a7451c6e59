; passes: jump-threading
declare i32 @get()
declare void @effect(i32)
declare void @barrier() convergent

; An optional value is made and at once taken apart.
define i32 @option(i1 %c) {
entry:
  br i1 %c, label %make, label %join
make:
  %made = call i32 @get()
  br label %join
join:
  %tag = phi i64 [ 1, %make ], [ 0, %entry ]
  %payload = phi i32 [ %made, %make ], [ undef, %entry ]
  %is_some = trunc nuw i64 %tag to i1
  br i1 %is_some, label %some, label %none
some:
  call void @effect(i32 %payload)
  ret i32 %payload
none:
  ret i32 0
}

; Only one edge decides, by the branch before it. The copied call's result needs a phi.
define i32 @implied(i32 %x) {
entry:
  %small = icmp ult i32 %x, 10
  br i1 %small, label %join, label %other
other:
  call void @effect(i32 1)
  br label %join
join:
  %v = call i32 @get()
  %medium = icmp ult i32 %x, 100
  br i1 %medium, label %yes, label %no
yes:
  call void @effect(i32 %v)
  ret i32 %v
no:
  ret i32 0
}

define void @convergent_is_not_copied(i1 %c, i1 %d) {
entry:
  br i1 %c, label %join, label %other
other:
  call void @effect(i32 1)
  br label %join
join:
  %flag = phi i1 [ true, %entry ], [ %d, %other ]
  call void @barrier()
  br i1 %flag, label %yes, label %no
yes:
  call void @effect(i32 2)
  ret void
no:
  ret void
}

; Going past the header would give the loop a second entry.
define void @header_is_not_copied(i1 %again) {
entry:
  br label %head
head:
  %first = phi i1 [ true, %entry ], [ false, %latch ]
  br i1 %first, label %once, label %latch
once:
  call void @effect(i32 1)
  br label %latch
latch:
  call void @effect(i32 2)
  br i1 %again, label %head, label %done
done:
  ret void
}

declare void @take_frozen(i32)

; Along the first edge %frozen may be anything, but the branch and the call must agree on it.
define void @frozen_undef(i1 %c) {
entry:
  br i1 %c, label %unset, label %join
unset:
  call void @take_frozen(i32 7)
  br label %join
join:
  %value = phi i32 [ undef, %unset ], [ 0, %entry ]
  %frozen = freeze i32 %value
  %is_zero = icmp eq i32 %frozen, 0
  br i1 %is_zero, label %zero, label %exit
zero:
  call void @take_frozen(i32 %frozen)
  br label %exit
exit:
  ret void
}
