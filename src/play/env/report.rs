//! Stepping games and describing them, in one pass.

use ndarray::{ArrayViewMut2, Axis};

use super::episode::{Episode, Options};
use crate::grid::floats::{Destination, PlaneCell};
use crate::grid::{Lanes, Point, with_lanes};
use crate::runtime::prefetch;

/// What the player is told, with one row for each game, in C order.
pub struct Report<'a, T> {
    pub planes: ArrayViewMut2<'a, T>,
    pub masks: ArrayViewMut2<'a, i8>,
    pub movers: &'a mut [i8],
    pub rewards: &'a mut [f32],
    pub terminated: &'a mut [bool],
    pub truncated: &'a mut [bool],
}

/// A [`Report`] but for its planes, so that the kernel is compiled for one type of those.
struct WithoutPlanes<'a> {
    masks: &'a mut [i8],
    movers: &'a mut [i8],
    rewards: &'a mut [f32],
    terminated: &'a mut [bool],
    truncated: &'a mut [bool],
}

impl<T: PlaneCell> Report<'_, T> {
    /// The report cut into pieces of `len` games.
    pub(super) fn pieces(&mut self, len: usize) -> impl Iterator<Item = Report<'_, T>> {
        let planes = self.planes.axis_chunks_iter_mut(Axis(0), len);
        (planes.zip(self.masks.axis_chunks_iter_mut(Axis(0), len)))
            .zip(self.movers.chunks_mut(len).zip(self.rewards.chunks_mut(len)))
            .zip(self.terminated.chunks_mut(len).zip(self.truncated.chunks_mut(len)))
            .map(|(((planes, masks), (movers, rewards)), (terminated, truncated))| Report {
                planes,
                masks,
                movers,
                rewards,
                terminated,
                truncated,
            })
    }

    /// Steps each game, if there are `actions`, and describes it in its row. Doing both game by
    /// game lets one game's stores drain while the next is computed. A game that is done ignores
    /// its action and goes to `restart` instead. Returns whether any game is forfeited.
    pub(super) fn fill(
        self,
        options: &Options,
        games: &mut [Episode],
        actions: Option<&[Point]>,
        restart: &mut dyn FnMut(usize, &mut Episode),
    ) -> bool {
        let Self { planes, masks, movers, rewards, terminated, truncated } = self;
        let planes = planes.into_slice().expect("the rows are in order");
        let masks = masks.into_slice().expect("the rows are in order");
        truncated.fill(false);
        let mut rest = WithoutPlanes { masks, movers, rewards, terminated, truncated };
        let (width, mut any_forfeit) =
            (options.planes.count() * options.setting.size.area(), false);
        T::write_rows(planes, width, Destination::Cache, &mut |first, planes| {
            any_forfeit |= rest.fill(options, games, actions, restart, (first, planes));
        });
        any_forfeit
    }
}

impl WithoutPlanes<'_> {
    /// [`Report::fill`] for as many games from number `first` on as have `planes`.
    fn fill(
        &mut self,
        options: &Options,
        games: &mut [Episode],
        actions: Option<&[Point]>,
        restart: &mut dyn FnMut(usize, &mut Episode),
        (first, planes): (usize, &mut [u8]),
    ) -> bool {
        with_lanes!(options.setting.size, lanes => {
            let area = lanes.size().area();
            let (mut planes, mut masks) = (planes, &mut self.masks[first * area..]);
            let (movers, rewards) = (&mut *self.movers, &mut *self.rewards);
            let (terminated, truncated) = (&mut *self.terminated, &mut *self.truncated);
            let cells = options.planes.count() * area;
            let prefetched = options.planes.cells_to_prefetch(lanes.size());
            let mut any_forfeit = false;
            for index in first..first + planes.len() / cells {
                // A step waits mostly for memory, and the processor does not look far enough ahead.
                if let Some(soon) = games.get(index + 4) {
                    prefetch(soon.board.moves().as_ptr_range().end, 1);
                }
                prefetch(games.as_ptr().wrapping_add(index + 12), 1);
                prefetch(planes.as_ptr().wrapping_add(cells), prefetched);
                prefetch(masks.as_ptr().wrapping_add(area), area);
                let game = &mut games[index];
                match actions {
                    Some(_) if game.is_done() => restart(index, game),
                    Some(actions) => {
                        game.mark();
                        game.step(lanes, actions[index]);
                    }
                    None => {}
                }
                if let Some(max_moves) = options.max_moves {
                    game.truncate_at(max_moves);
                    truncated[index] = game.is_truncated();
                }
                movers[index] = game.board.turn().color.sign();
                (rewards[index], terminated[index]) = (game.reward(), game.is_terminated());
                any_forfeit |= game.forfeit.is_some();
                let (row, mask);
                (row, planes) = planes.split_at_mut(cells);
                (mask, masks) = masks.split_at_mut(area);
                options.planes.write_in(lanes, game.board.position(), Some(&game.board), row);
                game.write_mask_in(lanes, mask);
            }
            any_forfeit
        })
    }
}
