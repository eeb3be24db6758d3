//! A step that remembers nothing: games come in as arrays and go out as arrays, as JAX needs.

use std::str::FromStr;

use crate::game::{Board, Color, Move, Position, Rule, Stones};
use crate::grid::{Size, with_simd};
use crate::patterns::Planes;
use crate::runtime::{InvalidInput, by_name};

/// As many moves as any plane shows.
pub const RECENT: usize = Planes::MOVES_SHOWN;

/// A rule, a size and planes, read from text such as `renju 15 own opponent`.
pub struct Stepper {
    rule: Rule,
    size: Size,
    planes: Planes,
}

/// Each array has a row for each game.
pub struct Before<'a> {
    pub grids: &'a [i8],
    /// The mover's sign, and the stones left in its turn.
    pub turns: &'a [i8],
    /// The last [`RECENT`] actions, the latest last, with -1 for none.
    pub recent: &'a [i16],
    /// -1 for no move. Any other must be one that the game's last mask allowed.
    pub actions: &'a [i32],
}

pub struct After<'a> {
    pub grids: &'a mut [i8],
    pub turns: &'a mut [i8],
    pub recent: &'a mut [i16],
    /// The planes, with the plane as the last axis.
    pub observations: &'a mut [u8],
    pub masks: &'a mut [u8],
    /// Whether the game is over, and the winner's sign or 0.
    pub outcomes: &'a mut [i8],
}

impl FromStr for Stepper {
    type Err = InvalidInput;

    fn from_str(text: &str) -> Result<Self, InvalidInput> {
        let mut words = text.split(' ');
        let rule = by_name("rule", words.next().unwrap_or(""), &Rule::ALL, Rule::name)?;
        let size = rule.size(Some(words.next().and_then(|side| side.parse().ok()).unwrap_or(0)))?;
        let planes = Planes::named(&words.map(String::from).collect::<Vec<_>>(), rule)?;
        Ok(Self { rule, size, planes })
    }
}

impl Stepper {
    /// The length of a row of each array of [`After`].
    pub fn widths(&self) -> [usize; 6] {
        let area = self.size.area();
        [area, 2, RECENT, area * self.planes.count(), area, 2]
    }

    pub fn step(&self, before: &Before<'_>, after: After<'_>) -> Result<(), InvalidInput> {
        let After { grids, turns, recent, observations, masks, outcomes } = after;
        let lengths = self.widths().map(|width| width * before.actions.len());
        let given = [before.grids.len(), before.turns.len(), before.recent.len()];
        let wanted = [
            grids.len(),
            turns.len(),
            recent.len(),
            observations.len(),
            masks.len(),
            outcomes.len(),
        ];
        if given != lengths[..3] || wanted != lengths {
            return Err(InvalidInput(format!("the arrays are not of {} games", self.size)));
        }
        let [area, _, _, cells, ..] = self.widths();
        let (mut planes, mut words) = (vec![0; cells], vec![[0; 4]; area]);
        for game in 0..before.actions.len() {
            let (board, moves) = self
                .play(before, game)
                .map_err(|error| InvalidInput(format!("game {game}: {error}")))?;
            board.stones().write_grid(row(grids, game, area));
            let (turn, winner) = (board.turn(), board.winner().map_or(0, Color::sign));
            row(turns, game, 2).copy_from_slice(&[turn.color.sign(), turn.stones_left as i8]);
            row(recent, game, RECENT).copy_from_slice(&moves.map(|one| one.code() as i16));
            self.planes.write(Position { moves: &moves, ..board.position() }, &mut planes);
            interleave(&planes, &mut words, row(observations, game, cells));
            board.write_legal(row(masks, game, area));
            row(outcomes, game, 2).copy_from_slice(&[board.is_over().into(), winner]);
        }
        Ok(())
    }

    /// The position after the game's action, and its recent moves.
    #[inline(always)]
    fn play(
        &self,
        before: &Before<'_>,
        game: usize,
    ) -> Result<(Board, [Move; RECENT]), InvalidInput> {
        let Self { rule, size, .. } = *self;
        let as_move = |action: i64| size.action(action).map_or(Move::PASS, Move::from);
        let mut stones =
            Stones::from_grid(size, &before.grids[game * size.area()..][..size.area()])?;
        let mover = Color::from_sign(before.turns[2 * game]);
        let mover = mover.ok_or_else(|| InvalidInput("the mover is neither 1 nor -1".into()))?;
        let mut turn = rule.turn_with(mover, before.turns[2 * game + 1].into())?;
        let recent = &before.recent[game * RECENT..][..RECENT];
        let mut moves: [Move; RECENT] = std::array::from_fn(|age| as_move(recent[age].into()));
        let next = as_move(before.actions[game].into());
        if let Some(point) = next.point().filter(|&point| !stones.is_occupied(point)) {
            stones.place(point, mover);
            turn = rule.turn_after(turn);
            moves.copy_within(1.., 0);
            moves[RECENT - 1] = next;
        }
        Ok((Board::from_stones(rule, stones, turn)?, moves))
    }
}

#[inline(always)]
fn row<T>(array: &mut [T], game: usize, width: usize) -> &mut [T] {
    &mut array[game * width..][..width]
}

/// Turns `(planes, area)` into `(area, planes)`, moving four planes at a time. `words` is scratch
/// space with an entry for each point.
fn interleave(planes: &[u8], words: &mut [[u8; 4]], out: &mut [u8]) {
    let (area, count) = (words.len(), planes.len() / words.len());
    if count == 4 {
        return zip_four(planes, out.as_chunks_mut().0);
    }
    if count < 4 {
        for (index, plane) in planes.chunks_exact(area).enumerate() {
            let cells = out[index..].iter_mut().step_by(count);
            cells.zip(plane).for_each(|(cell, &value)| *cell = value);
        }
        return;
    }
    // The last four overlap those before, unless the count is a multiple of four.
    for first in (0..count).step_by(4).map(|first| first.min(count - 4)) {
        zip_four(&planes[first * area..], words);
        for (cells, word) in out.chunks_exact_mut(count).zip(&*words) {
            cells[first..][..4].copy_from_slice(word);
        }
    }
}

/// Each point's cells in the first four planes. As arithmetic on words, this becomes vector code.
fn zip_four(planes: &[u8], words: &mut [[u8; 4]]) {
    with_simd!(_simd => {
        let area = words.len();
        let plane = |index: usize| &planes[index * area..][..area];
        let (a, b, c, d) = (plane(0), plane(1), plane(2), plane(3));
        for point in 0..area {
            let low = u32::from(a[point]) | u32::from(b[point]) << 8;
            let high = u32::from(c[point]) << 16 | u32::from(d[point]) << 24;
            words[point] = (low | high).to_le_bytes();
        }
    });
}
