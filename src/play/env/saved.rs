//! Restoring an environment from what a pickle holds, none of which is trusted.

use std::sync::Arc;

use super::episode::Progress;
use super::{Environment, Opponent};
use crate::game::{Board, Color, Setting};
use crate::runtime::{InvalidInput, Rng};

pub struct SavedEpisode {
    pub board: Board,
    pub rng: u64,
    /// The sign of its colour.
    pub player: i8,
    pub forfeit: Option<i64>,
    /// The opponent's number.
    pub opponent: u32,
    pub is_truncated: bool,
}

impl Environment {
    pub fn restore(
        &mut self,
        saved: Vec<SavedEpisode>,
        opponents: &[Arc<Opponent>],
    ) -> Result<(), InvalidInput> {
        let damaged = |cause| InvalidInput(format!("the stored environment is damaged: {cause}"));
        let setting = self.options.setting;
        if saved.len() != self.games.len() {
            return Err(damaged("it has another number of games"));
        }
        for (game, saved) in self.games.iter_mut().zip(saved) {
            if Setting::of(&saved.board) != setting {
                return Err(damaged("a board has another rule or size"));
            }
            let forfeit = |action| {
                let point = setting.size.action(action).ok();
                let illegal = point.filter(|&point| saved.board.check(point).is_err());
                illegal.ok_or_else(|| damaged("a game was forfeited without an illegal move"))
            };
            game.forfeit = saved.forfeit.map(forfeit).transpose()?;
            let opponent = opponents.iter().find(|one| one.number == saved.opponent);
            game.opponent = Arc::clone(opponent.ok_or_else(|| damaged("an opponent is missing"))?);
            game.player =
                Color::from_sign(saved.player).ok_or_else(|| damaged("a player has no colour"))?;
            game.progress = if saved.is_truncated { Progress::Truncated } else { Progress::Fresh };
            (game.board, game.rng) = (saved.board, Rng::with_seed(saved.rng));
        }
        Ok(())
    }
}
