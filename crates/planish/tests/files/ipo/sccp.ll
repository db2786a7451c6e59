; passes: sccp

define void @effect() {
  ret void
}

; %flag stays 1 only because the branch that would change it never runs.
define i32 @optimistic(i32 %n) {
entry:
  br label %loop
loop:
  %flag = phi i32 [ 1, %entry ], [ %next, %latch ]
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %same = icmp eq i32 %flag, 1
  br i1 %same, label %latch, label %change
change:
  call void @effect()
  br label %latch
latch:
  %next = phi i32 [ %flag, %loop ], [ 2, %change ]
  %j = add i32 %i, 1
  %more = icmp slt i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

; The switch takes one case on the first trip and others later.
define i32 @state_changes() {
entry:
  br label %loop
loop:
  %state = phi i32 [ 0, %entry ], [ 1, %first ]
  switch i32 %state, label %done [i32 0, label %first]
first:
  br label %loop
done:
  ret i32 %state
}

define i32 @fields(i1 %c, i32 %x) {
entry:
  %a = insertvalue { i32, i32 } { i32 7, i32 poison }, i32 %x, 1
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %pair = phi { i32, i32 } [ %a, %entry ], [ { i32 7, i32 1 }, %other ]
  %known = extractvalue { i32, i32 } %pair, 0
  %unknown = extractvalue { i32, i32 } %pair, 1
  %sum = add i32 %known, %unknown
  ret i32 %sum
}

; `undef` may be read as the other value, but two different constants may not be read as one.
define i32 @undefined(i1 %c, ptr %p) {
  %five = select i1 %c, i32 undef, i32 5
  %either = select i1 %c, i32 4, i32 %five
  %loaded = load volatile i32, ptr %p
  %zero = and i32 %loaded, 0
  %sum = add i32 %either, %zero
  ret i32 %sum
}

define i32 @main() {
  %flag = call i32 @state_changes()
  %result = sub i32 %flag, 1
  ret i32 %result
}
