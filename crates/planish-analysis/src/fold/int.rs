//! Arithmetic on integers.

use planish_ir::{Int, Intrinsic, Opcode};

/// An integer instruction, or `None` where that is poison or undefined whatever its flags.
#[inline]
pub fn int_binary(opcode: Opcode, left: Int, right: Int) -> Option<Int> {
    let width = left.width();
    let amount = || u32::try_from(right.unsigned()).ok().filter(|&amount| amount < width);
    let signed_divisor = || {
        let overflows = right.is_all_ones() && left == Int::signed_min(width);
        (!right.is_zero() && !overflows).then(|| right.signed())
    };
    Some(match opcode {
        Opcode::Add => left + right,
        Opcode::Sub => left - right,
        Opcode::Mul => left * right,
        Opcode::And => left & right,
        Opcode::Or => left | right,
        Opcode::Xor => left ^ right,
        Opcode::Shl => left.shift_left(amount()?),
        Opcode::LShr => left.shift_right_unsigned(amount()?),
        Opcode::AShr => left.shift_right_signed(amount()?),
        Opcode::UDiv => Int::new(width, left.unsigned().checked_div(right.unsigned())?),
        Opcode::URem => Int::new(width, left.unsigned().checked_rem(right.unsigned())?),
        Opcode::SDiv => Int::from_signed(width, left.signed() / signed_divisor()?),
        Opcode::SRem => Int::from_signed(width, left.signed() % signed_divisor()?),
        _ => panic!("{opcode:?} is no operation on two integers"),
    })
}

/// Whether an `add`, `sub` or `mul` wraps, as signed or as unsigned.
pub fn overflows(opcode: Opcode, signed: bool, left: Int, right: Int) -> bool {
    macro_rules! wraps {
        ($read:ident) => {{
            let (a, b) = (left.$read(), right.$read());
            let (exact, wrapped) = match opcode {
                Opcode::Add => (a.checked_add(b), left + right),
                Opcode::Sub => (a.checked_sub(b), left - right),
                _ => (a.checked_mul(b), left * right),
            };
            exact != Some(wrapped.$read())
        }};
    }
    if signed { wraps!(signed) } else { wraps!(unsigned) }
}

/// An intrinsic from integers to an integer of `width` bits. Operands that only permit poison are not looked at.
pub fn int_intrinsic(intrinsic: Intrinsic, width: u32, x: &[Int]) -> Option<Int> {
    use Intrinsic::*;
    let count = |count: u32| Int::new(width, count.into());
    let unused_bits = Int::MAX_WIDTH - width;
    Some(match intrinsic {
        Abs if x[0].is_negative() => -x[0],
        Abs => x[0],
        UMin => std::cmp::min_by_key(x[0], x[1], |it| it.unsigned()),
        UMax => std::cmp::max_by_key(x[0], x[1], |it| it.unsigned()),
        SMin => std::cmp::min_by_key(x[0], x[1], |it| it.signed()),
        SMax => std::cmp::max_by_key(x[0], x[1], |it| it.signed()),
        UCmp => Int::from_signed(width, x[0].unsigned().cmp(&x[1].unsigned()) as i128),
        SCmp => Int::from_signed(width, x[0].signed().cmp(&x[1].signed()) as i128),
        Ctpop => count(x[0].unsigned().count_ones()),
        Ctlz => count(x[0].leading_zeros()),
        Cttz => count(x[0].trailing_zeros()),
        BSwap => Int::new(width, x[0].unsigned().swap_bytes() >> unused_bits),
        BitReverse => Int::new(width, x[0].unsigned().reverse_bits() >> unused_bits),
        FShl | FShr => {
            let amount = (x[2].unsigned() % u128::from(width)) as u32;
            let left = if intrinsic == FShl { amount } else { width - amount };
            x[0].shift_left(left) | x[1].shift_right_unsigned(width - left)
        }
        UAddSat if overflows(Opcode::Add, false, x[0], x[1]) => Int::all_ones(width),
        USubSat if overflows(Opcode::Sub, false, x[0], x[1]) => Int::zero(width),
        SAddSat if overflows(Opcode::Add, true, x[0], x[1]) => signed_limit(x[0]),
        SSubSat if overflows(Opcode::Sub, true, x[0], x[1]) => signed_limit(x[0]),
        UAddSat | SAddSat => x[0] + x[1],
        USubSat | SSubSat => x[0] - x[1],
        _ => return None,
    })
}

/// The extreme value with the sign of `like`.
fn signed_limit(like: Int) -> Int {
    if like.is_negative() { Int::signed_min(like.width()) } else { Int::signed_max(like.width()) }
}
