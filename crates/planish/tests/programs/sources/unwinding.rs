//! Panics that pass through inlined frames, the drops on their way, and values shared between threads.

use std::cell::RefCell;
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

struct Logged<'a>(&'a RefCell<String>, char);

impl Drop for Logged<'_> {
    fn drop(&mut self) {
        self.0.borrow_mut().push(if thread::panicking() { self.1.to_ascii_uppercase() } else { self.1 });
    }
}

/// What was stored before the bounds check or the division fails must be there afterwards.
fn accumulate(total: &mut i32, values: &[i32], count: usize) {
    for index in 0..count {
        *total += 1;
        *total += 600 / values[index];
    }
}

fn risky(log: &RefCell<String>, total: &mut i32, case: usize) -> Box<dyn Fn(i32) -> i32> {
    let _first = Logged(log, 'a');
    let maybe_moved = Logged(log, 'b');
    if case % 2 == 0 {
        drop(maybe_moved);
    }
    let _many: Vec<_> = ['c', 'd', 'e'].into_iter().map(|name| Logged(log, name)).take(case).collect();
    accumulate(total, black_box(&[1, 2, 3, 0][..3 + case % 2]), case);
    let shared = Rc::new(*total);
    let other = Rc::clone(&shared);
    Box::new(move |by| *shared * by + Rc::strong_count(&other) as i32)
}

fn main() {
    panic::set_hook(Box::new(|info| println!("panic: {}", info.payload_as_str().unwrap_or("?"))));
    for case in 0..6 {
        let (log, mut total) = (RefCell::default(), 0);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| risky(&log, &mut total, black_box(case))(2)));
        println!("{:?} {total} {}", outcome.ok(), log.borrow());
    }

    let (tickets, seen) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| (0..500).for_each(|_| seen.lock().unwrap().push(tickets.fetch_add(1, Ordering::Relaxed))));
        }
    });
    println!("{}", seen.into_inner().unwrap().iter().sum::<usize>());
}
