//! The margins of the search. They were fitted by simultaneous perturbation, to the results of games.
//!
//! Depths are in sixteenths of a quiet move, scores in 256ths of `atanh(value)`, and logits in
//! 64ths. A pair is an amount, and what each whole move of depth adds to it.

/// The depth of a quiet move.
pub const PLY: i32 = 16;
/// The depth of an answer to a three, a four, a four in answer to a three, and one of several blocks.
pub const DEFENCE_COST: i32 = 7;
pub const FOUR_COST: i32 = 12;
pub const COUNTER_FOUR_COST: i32 = 11;
pub const BLOCK_COST: i32 = 4;

/// How many sixteenths of the way a position's estimate goes from the network's score to the table's.
pub const TRUST: i32 = 11;
/// A position is not searched if its estimate is this far above the window, and so much further if
/// the mover must answer a three.
pub const FUTILITY: [i32; 2] = [7, 25];
pub const FUTILITY_DEFENDING: i32 = 114;
/// Only fours are tried if it is this far below the window.
pub const RAZOR: [i32; 2] = [65, 46];
/// At leaves and from this depth on, a win by so many fours is looked for, in so many nodes.
pub const FOURS_DEPTH: i32 = 46;
pub const MOST_FOURS: u16 = 12;
pub const FOURS_NODES: u64 = 42;

/// How many moves are tried, in sixteenths. The third number counts for the depth squared.
pub const WIDTH: [i32; 3] = [52, 16, 7];
/// A move is not tried if its logit, with its history, is this far below the best.
pub const GAP: [i32; 2] = [136, 45];
/// Below this depth, quiet moves are left out if there are enough threes.
pub const QUIET_DEPTH: i32 = 65;
/// How much depth a move loses at first for coming late, and for its gap; and the 64ths of that
/// which it loses on the main line.
pub const LATE: i32 = 56;
pub const UNLIKELY: i32 = 56;
pub const MAIN_SHARE: i32 = 50;
/// What a logit gains at most from the move's refutations, and if it last refuted the same move.
pub const HISTORY: i32 = 76;
pub const COUNTER: i32 = 49;

/// How near to that of the depth before the best score is expected.
pub const WINDOW: i32 = 58;
/// [`LATE`] and [`WIDTH`] for the moves of the root.
pub const ROOT_LATE: i32 = 26;
pub const ROOT_WIDTH: [i32; 2] = [204, 44];

/// The amount of a pair at `depth`.
#[inline(always)]
pub fn at_depth([amount, per_move]: [i32; 2], depth: i32) -> i32 {
    amount + per_move * depth / PLY
}

/// Sixteen times the binary logarithm, with straight lines between the powers of two.
#[inline(always)]
pub fn log(number: i32) -> i32 {
    let whole = number.ilog2();
    16 * (whole as i32 - 1) + ((16 * number) >> whole)
}
