//! One game as a reinforcement-learning episode.

use std::sync::Arc;

use crate::game::{Board, Color, IllegalMove, Setting};
use crate::grid::cells::{self, Cell};
use crate::grid::{Lanes, Point, Set, with_lanes};
use crate::patterns::Planes;
use crate::patterns::threats::winning_points;
use crate::play::agents::{Kind, Player, move_seed};
use crate::play::opening::Opening;
use crate::runtime::{Rng, below, seeded};

/// A heuristic replies within a step. Any other player does so afterwards, in all waiting games.
pub struct Opponent {
    /// `None` in self-play, where the caller moves for both sides.
    pub player: Option<Arc<Player>>,
    /// Tells it from the opponents that the environment had before.
    pub number: u32,
}

/// What the games of one environment have in common.
pub struct Options {
    pub setting: Setting,
    /// The opponent of the episodes to come.
    pub opponent: Arc<Opponent>,
    /// The player's colour; `None` draws it for each episode.
    pub color: Option<Color>,
    pub opening: Opening,
    pub planes: Planes,
    /// An episode is truncated once its board has so many moves and the player is to move.
    pub max_moves: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    /// The player has not acted yet, so no limit can end the episode.
    Fresh,
    Playing,
    Truncated,
}

#[derive(Clone)]
pub struct Episode {
    pub board: Board,
    /// Each game has its own generator, so that results do not depend on the threads.
    pub rng: Rng,
    /// Who is paid the reward. In self-play, the side that acted last.
    pub player: Color,
    /// The illegal action that lost the episode.
    pub forfeit: Option<Point>,
    pub opponent: Arc<Opponent>,
    pub(super) progress: Progress,
    /// How things stood before the last step. The last byte of the number of moves is enough to
    /// find the way back, and a larger episode makes large batches slower.
    earlier_rng: u64,
    earlier_moves: u8,
    earlier_player: Color,
}

impl Options {
    /// The shape of one game's planes.
    pub fn shape(&self) -> [usize; 3] {
        [self.planes.count(), self.setting.size.side(), self.setting.size.side()]
    }

    /// Whether the opponent could finish the game on `board` before the player has moved.
    pub fn leaves_no_move(&self, opponent: &Opponent, board: &Board) -> bool {
        let (turn, legal) = (board.turn(), board.legal());
        let leaves_no_point = || match self.setting.rule.restricts(!turn.color) {
            true => legal.iter().any(|point| board.after(point).is_over()),
            false => board.stones().empty_points().len() <= turn.stones_left.into(),
        };
        let opponent_starts = opponent.player.is_some() && self.color != Some(turn.color);
        opponent_starts && (winning_points(board).is_some() || leaves_no_point())
    }

    /// Roughly how long one game's step takes, to plan threads.
    pub fn step_nanos(&self) -> usize {
        let judging = if self.setting.rule.has_fouls() { self.setting.size.area() / 6 } else { 0 };
        let is_quick = |player: &&Arc<Player>| player.is_heuristic();
        let quick = self.opponent.player.as_ref().filter(is_quick);
        let reply = quick.map_or(0, |player| player.nanos(self.setting.size));
        12 + judging + reply
    }
}

impl Episode {
    /// One that has not been started yet.
    pub fn new(options: &Options) -> Self {
        Self {
            board: options.setting.empty_board(),
            rng: seeded(0),
            player: Color::Black,
            forfeit: None,
            opponent: Arc::clone(&options.opponent),
            progress: Progress::Fresh,
            earlier_rng: 0,
            earlier_moves: 0,
            earlier_player: Color::Black,
        }
    }

    /// Sets up the next episode, from `start` or else from the opening, with the moves of a heuristic
    /// opponent that begins.
    pub fn restart(&mut self, options: &Options, seed: Option<u64>, start: Option<&Board>) {
        if let Some(seed) = seed {
            self.rng = seeded(seed);
        }
        (self.forfeit, self.progress) = (None, Progress::Fresh);
        // Counting references from several threads is slow, and the opponent seldom changes.
        if !Arc::ptr_eq(&self.opponent, &options.opponent) {
            self.opponent = Arc::clone(&options.opponent);
        }
        self.player = options.color.unwrap_or_else(|| Color::ALL[below(&mut self.rng, 2)]);
        match start {
            Some(start) => self.board.copy_from(start),
            None => options.opening.set_up(&mut self.board, &mut self.rng),
        }
        match self.opponent.player.as_deref() {
            Some(Player { kind: Kind::Heuristic(_), seed }) => self.rng.seed(self.seed() ^ seed),
            // The generator's state is that opponent's seed, and must differ between episodes.
            Some(_) => _ = self.rng.u64(..),
            None => {}
        }
        self.reply();
    }

    /// The game's seed, for an opponent that does not draw from the generator.
    pub fn seed(&self) -> u64 {
        self.rng.get_seed()
    }

    /// Remembers how things stand, for [`Self::rewind`].
    #[inline(always)]
    pub(super) fn mark(&mut self) {
        (self.earlier_rng, self.earlier_player) = (self.rng.get_seed(), self.player);
        self.earlier_moves = self.board.moves().len() as u8;
    }

    /// Takes back what has been played since [`Self::mark`], in a game that was not done then.
    pub(super) fn rewind(&mut self) {
        while self.board.moves().len() as u8 != self.earlier_moves {
            self.board.undo();
        }
        (self.rng, self.player) = (Rng::with_seed(self.earlier_rng), self.earlier_player);
        (self.forfeit, self.progress) = (None, Progress::Fresh);
    }

    /// Plays the action and any heuristic reply. An illegal action loses.
    #[inline(always)]
    pub(super) fn step<L: Lanes>(&mut self, lanes: L, action: Point) {
        (self.player, self.progress) = (self.board.turn().color, Progress::Playing);
        if self.board.play_in(lanes, action).is_err() {
            self.forfeit = Some(action);
        }
        if self.opponent.player.is_some() {
            self.reply();
        }
    }

    fn reply(&mut self) {
        let Some(opponent) = &self.opponent.player else { return };
        let mover = opponent.in_game(self.seed());
        let Kind::Heuristic(heuristic) = mover.kind else { return };
        while self.awaits_opponent() {
            let rng = match opponent.kind {
                // Drawing from the game's generator would change the seed, and so the member.
                Kind::Pool(_) => &mut seeded(move_seed(mover.seed, self.seed(), &self.board)),
                _ => &mut self.rng,
            };
            let point = heuristic.choose(&self.board, rng).expect("the game goes on");
            self.board.play(point).expect("heuristics choose legal moves");
        }
    }

    pub fn awaits_opponent(&self) -> bool {
        self.opponent.player.is_some() && !self.is_done() && self.board.turn().color != self.player
    }

    /// Against a pool, the index of its member.
    pub fn member(&self) -> Option<usize> {
        Some(self.opponent.player.as_ref()?.member(self.seed())?.0)
    }

    #[inline(always)]
    pub fn is_terminated(&self) -> bool {
        self.forfeit.is_some() || self.board.is_over()
    }

    #[inline(always)]
    pub fn is_truncated(&self) -> bool {
        self.progress == Progress::Truncated
    }

    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.is_terminated() || self.is_truncated()
    }

    pub(super) fn truncate_at(&mut self, max_moves: usize) {
        let is_long = self.progress == Progress::Playing && self.board.moves().len() >= max_moves;
        if is_long && !self.is_terminated() && !self.awaits_opponent() {
            self.progress = Progress::Truncated;
        }
    }

    #[inline(always)]
    pub fn reward(&self) -> f32 {
        if self.forfeit.is_some() { -1.0 } else { self.board.result_for(self.player) }
    }

    /// Why the episode was forfeited, if it was.
    pub fn illegal_move(&self) -> Option<IllegalMove> {
        self.board.check(self.forfeit?).err()
    }

    pub fn write_mask<T: Cell>(&self, out: &mut [T]) {
        with_lanes!(self.board.size(), lanes => self.write_mask_in(lanes, out));
    }

    #[inline(always)]
    pub(super) fn write_mask_in<L: Lanes, T: Cell>(&self, lanes: L, out: &mut [T]) {
        let legal = if self.is_terminated() { lanes.none() } else { self.board.legal_set(lanes) };
        cells::write(lanes, &legal.bits(), out);
    }
}
