//! The margins of the search. They were fitted by simultaneous perturbation, to the results of games.
//!
//! Depths are in sixteenths of a quiet move, scores in 256ths of `atanh(value)`, and logits in
//! 64ths. A pair is an amount, and what each whole move of depth adds to it.

/// The depth of a quiet move.
pub const PLY: i32 = 16;
/// The depth of an answer to a three, a four, a four in answer to a three, and one of several blocks.
pub const DEFENCE_COST: i32 = 4;
pub const FOUR_COST: i32 = 16;
pub const COUNTER_FOUR_COST: i32 = 9;
pub const BLOCK_COST: i32 = 4;
/// The 32nds which a move takes more for each unit of its position's openness, and less for each of
/// the network's doubts; and what it takes at least.
pub const OPENNESS_COST: i32 = 19;
pub const RISE_GAIN: i32 = 15;
pub const FALL_GAIN: i32 = 30;
pub const LEAST_COST: i32 = 2;

/// How many sixteenths of the way a position's estimate goes from the network's score to the table's.
pub const TRUST: i32 = 13;
/// A position is not searched if its estimate is above the window by the sum of these. The second
/// grows with the fall that the network expects, and the third counts if the mover must answer a three.
pub const FUTILITY: [i32; 2] = [-4, 11];
pub const FUTILITY_DOUBT: [i32; 2] = [26, 13];
pub const FUTILITY_DEFENDING: i32 = 71;
/// Only fours are tried if it is below the window by the sum of these. The second grows with the rise.
pub const RAZOR: [i32; 2] = [34, 28];
pub const RAZOR_DOUBT: [i32; 2] = [22, 13];
/// At leaves and from this depth on, a win by so many fours is looked for, in so many nodes.
pub const FOURS_DEPTH: i32 = 48;
pub const MOST_FOURS: u16 = 12;
pub const FOURS_NODES: u64 = 42;

/// How many moves are tried, in sixteenths. The third number counts for the depth squared.
pub const WIDTH: [i32; 3] = [47, 20, 8];
/// A move is not tried if its logit, with its history, is this far below the best. That is less by
/// so many 64ths of what the estimate is below the window.
pub const GAP: [i32; 2] = [187, 27];
pub const GAP_BEHIND: i32 = 26;
/// Below this depth, quiet moves are left out if there are enough threes.
pub const QUIET_DEPTH: i32 = 87;
/// How much depth a move loses at first for coming late, for its gap, and for an estimate below the
/// window; and how much of all that it is spared.
pub const LATE: i32 = 61;
pub const UNLIKELY: [i32; 2] = [64, 9];
pub const BEHIND: i32 = 28;
pub const SPARED: i32 = 5;
/// What a logit gains at most from the move's refutations, and if it last refuted the same move.
pub const HISTORY: i32 = 124;
pub const COUNTER: i32 = 47;

/// How near to that of the depth before the best score is expected.
pub const WINDOW: i32 = 29;
/// [`LATE`] and [`WIDTH`] for the moves of the root.
pub const ROOT_LATE: i32 = 18;
pub const ROOT_WIDTH: [i32; 2] = [266, 44];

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
