//! The instructions at which the threads of a block or a warp meet.

use anyhow::{Result, bail, ensure};

use super::program::{Instruction, Modifier, Op};
use super::thread::{State, Thread};
use super::{WARP_SIZE, integer};

/// Lets all go on who have been waiting only for each other, and says whether there were any.
pub(super) fn release(block: &mut [Thread<'_>]) -> Result<bool> {
    let mut is_released = false;
    for warp in block.chunks_mut(WARP_SIZE) {
        for lane in 0..warp.len() {
            is_released |= release_warp(warp, lane)?;
        }
    }
    Ok(is_released || release_barrier(block)?)
}

fn is_block_barrier(inst: &Instruction) -> bool {
    matches!(inst.op, Op::Bar | Op::Barrier) && !inst.has(Modifier::Warp)
}

/// Threads that have ended count as having arrived. Barriers for a part of the block are not modelled.
fn release_barrier(block: &mut [Thread<'_>]) -> Result<bool> {
    let live = || block.iter().filter(|thread| thread.state != State::Ended);
    let Some(first) = live().next() else { return Ok(false) };
    if !live().all(|thread| thread.state == State::Waiting && is_block_barrier(thread.current())) {
        return Ok(false);
    }
    let inst = first.current();
    ensure!(inst.operands.len() == if inst.has(Modifier::Red) { 3 } else { 1 }, "line {}: it has a count", inst.line);
    if let Some(astray) = live().find(|thread| !std::ptr::eq(thread.current(), inst)) {
        let is_aligned = inst.op == Op::Bar || inst.has(Modifier::Aligned);
        ensure!(
            !is_aligned,
            "threads wait at different barriers, in lines {} and {}",
            inst.line,
            astray.current().line
        );
    }
    let vote = |thread: &Thread<'_>| thread.current().operands.get(2).is_some_and(|vote| thread.read(vote) != 0);
    let result = match inst.one_of(&[Modifier::And, Modifier::Or]) {
        Some(Modifier::And) => live().all(vote).into(),
        Some(_) => live().any(vote).into(),
        None => live().filter(|thread| vote(thread)).count() as u64,
    };
    for thread in block.iter_mut().filter(|thread| thread.state == State::Waiting) {
        if thread.current().has(Modifier::Red) {
            thread.write(&thread.current().operands[0], result);
        }
        thread.state = State::Running;
    }
    Ok(true)
}

/// The lanes that a thread is waiting for, and at what kind of instruction.
fn awaited(thread: &Thread<'_>) -> Option<(u32, Op, u128)> {
    let inst = (thread.state == State::Waiting).then(|| thread.current()).filter(|inst| !is_block_barrier(inst))?;
    Some((thread.read(inst.operands.last()?) as u32, inst.op, inst.modifiers))
}

fn release_warp(warp: &mut [Thread<'_>], lane: usize) -> Result<bool> {
    let Some(meeting @ (mask, ..)) = awaited(&warp[lane]) else { return Ok(false) };
    ensure!(mask >> lane & 1 != 0, "line {}: lane {lane} is not in its own mask", warp[lane].current().line);
    let lanes: Vec<usize> =
        (0..warp.len()).filter(|&lane| mask >> lane & 1 != 0 && warp[lane].state != State::Ended).collect();
    if !lanes.iter().all(|&lane| awaited(&warp[lane]) == Some(meeting)) {
        return Ok(false);
    }
    let offer = |&lane: &usize| (lane, warp[lane].current().operands.get(1).map_or(0, |value| warp[lane].read(value)));
    let offers: Vec<(usize, u64)> = lanes.iter().map(offer).collect();
    for &(lane, own) in &offers {
        let (thread, inst) = (&warp[lane], warp[lane].current());
        let results = exchange(thread, inst, (lane, own), &offers)?;
        if inst.op != Op::Bar {
            inst.operands[0]
                .members()
                .iter()
                .zip(results)
                .for_each(|(target, result)| warp[lane].write(target, result));
        }
        warp[lane].state = State::Running;
    }
    Ok(true)
}

/// What one lane gets, given the value that each lane brings.
fn exchange(
    thread: &Thread<'_>,
    inst: &Instruction,
    (lane, own): (usize, u64),
    offers: &[(usize, u64)],
) -> Result<[u64; 2]> {
    let lanes_with =
        |wanted: u64| offers.iter().filter(|offer| offer.1 == wanted).map(|offer| 1 << offer.0).sum::<u64>();
    let all_agree = || offers.iter().all(|offer| offer.1 == own);
    Ok(match inst.op {
        Op::Shfl => {
            let source = shuffle_source(inst, lane, thread.read(&inst.operands[2]), thread.read(&inst.operands[3]));
            let offer = offers.iter().find(|offer| Some(offer.0) == source);
            [offer.map_or(own, |offer| offer.1), source.is_some().into()]
        }
        Op::Vote if inst.has(Modifier::Ballot) => [lanes_with(1), 0],
        Op::Vote if inst.has(Modifier::All) => [(lanes_with(0) == 0).into(), 0],
        Op::Vote if inst.has(Modifier::Any) => [(lanes_with(1) != 0).into(), 0],
        Op::Vote => [all_agree().into(), 0],
        Op::Match if inst.has(Modifier::All) && !all_agree() => [0, 0],
        Op::Match => [lanes_with(own), 1],
        Op::Redux => {
            [offers[1..].iter().try_fold(offers[0].1, |sum, offer| integer::combine(inst, sum, offer.1, 0))?, 0]
        }
        Op::Bar => [0, 0],
        _ => bail!("{:?} is not modelled", inst.op),
    })
}

/// The lane to read from, unless it is outside the segment.
fn shuffle_source(inst: &Instruction, lane: usize, distance: u64, control: u64) -> Option<usize> {
    let (lane, distance) = (lane as i64, distance as i64 & 31);
    let (clamp, segment) = (control as i64 & 31, control as i64 >> 8 & 31);
    let limit = lane & segment | clamp & !segment;
    let source = match inst.one_of(&[Modifier::Up, Modifier::Down, Modifier::Bfly]) {
        Some(Modifier::Up) => return (lane - distance >= limit).then(|| (lane - distance) as usize),
        Some(Modifier::Down) => lane + distance,
        Some(_) => lane ^ distance,
        None => lane & segment | distance & !segment,
    };
    (source <= limit).then_some(source as usize)
}
