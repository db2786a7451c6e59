//! Running tasks that wait for other tasks, without ever blocking a thread.

use std::collections::BinaryHeap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::Chaos;
use crate::runner::lock;

/// Tasks numbered from zero. Each waits only for lower numbers, so there is always one that can run.
pub(crate) struct Schedule {
    priorities: Vec<u64>,
    state: Mutex<State>,
}

struct State {
    /// Pairs of a priority and a task.
    ready: BinaryHeap<(u64, u32)>,
    awaited: Vec<u32>,
    /// The tasks that wait for each one, or `None` once it has finished.
    waiters: Vec<Option<Vec<u32>>>,
    /// How far into the run each task would be, with a core for every task.
    clocks: Vec<Duration>,
    idle_threads: usize,
}

impl State {
    fn wait(&mut self, task: u32, others: &[u32], priority: u64) {
        for &other in others {
            self.catch_up(task, other);
            if let Some(waiters) = &mut self.waiters[other as usize] {
                waiters.push(task);
                self.awaited[task as usize] += 1;
            }
        }
        if self.awaited[task as usize] == 0 {
            self.ready.push((priority, task));
        }
    }

    fn catch_up(&mut self, task: u32, awaited: u32) {
        self.clocks[task as usize] = self.clocks[task as usize].max(self.clocks[awaited as usize]);
    }
}

/// How a task ended its turn.
pub(crate) enum Turn {
    Finished,
    /// It wants another turn once these tasks have finished.
    Waits(Vec<u32>),
}

/// Runs one turn after another, for as long as it is given them.
pub(crate) type Worker<'a> = dyn Fn(&mut dyn FnMut(Option<Turn>) -> Option<u32>) + Sync + 'a;

impl Schedule {
    /// Takes each task's cost and the tasks that it is known to wait for.
    pub fn new(tasks: &[(u64, Vec<u32>)], threads: usize, chaos: Option<&Chaos>) -> Schedule {
        // A task's priority is the cost of the longest chain that it starts.
        let mut priorities = vec![0; tasks.len()];
        for (task, (cost, awaited)) in tasks.iter().enumerate().rev() {
            priorities[task] += cost;
            for &other in awaited {
                priorities[other as usize] = priorities[other as usize].max(priorities[task]);
            }
        }
        let (awaited, waiters) = (vec![0; tasks.len()], vec![Some(Vec::new()); tasks.len()]);
        if threads == 1 {
            // Depth-first order finds each callee still in the cache.
            priorities = (0..tasks.len() as u64).rev().collect();
        }
        chaos.inspect(|chaos| chaos.shuffle(&mut priorities));
        let (clocks, idle_threads) = (vec![Duration::ZERO; tasks.len()], threads - 1);
        let mut state = State { ready: BinaryHeap::new(), awaited, waiters, clocks, idle_threads };
        tasks.iter().zip(0..).for_each(|((_, others), task)| state.wait(task, others, priorities[task as usize]));
        Schedule { priorities, state: Mutex::new(state) }
    }

    /// Runs all tasks. A worker reports how its last turn ended, and is told its next task. Gives the time of the longest
    /// chain of tasks.
    pub fn run(&self, worker: &Worker<'_>) -> Duration {
        rayon::scope(|scope| self.work(scope, worker));
        lock(&self.state).clocks.iter().copied().max().unwrap_or_default()
    }

    fn work<'s>(&'s self, scope: &rayon::Scope<'s>, worker: &'s Worker<'_>) {
        let (mut current, mut start) = (0, Instant::now());
        worker(&mut |turn| {
            let now = Instant::now();
            let mut state = lock(&self.state);
            if turn.is_some() {
                state.clocks[current as usize] += now - start;
            }
            match turn {
                Some(Turn::Finished) => self.release_waiters(&mut state, current),
                Some(Turn::Waits(others)) => state.wait(current, &others, self.priorities[current as usize]),
                None => {}
            }
            let Some((_, task)) = state.ready.pop() else {
                state.idle_threads += 1;
                return None;
            };
            if state.idle_threads > 0 && !state.ready.is_empty() {
                state.idle_threads -= 1;
                scope.spawn(|scope| self.work(scope, worker));
            }
            (current, start) = (task, now);
            Some(task)
        });
    }

    fn release_waiters(&self, state: &mut State, finished: u32) {
        for waiter in state.waiters[finished as usize].take().unwrap_or_default() {
            state.awaited[waiter as usize] -= 1;
            state.catch_up(waiter, finished);
            state.wait(waiter, &[], self.priorities[waiter as usize]);
        }
    }
}
