//! One place in a series, at which game after game is played.

use super::group::Round;
use super::{Endings, Fixtures, Run, Series};
use crate::eval::evaluate;
use crate::game::{Board, Color, IllegalMove};
use crate::grid::{Point, Size};
use crate::play::agents::{Kind, Player, move_seed};
use crate::play::opening::Opening;
use crate::play::samples::Labels;
use crate::runtime::{child_seed, lock, prefetch, seeded};
use crate::search;
use crate::search::mcts::{Evaluator, Tree};

pub struct Finished {
    pub number: u64,
    pub board: Board,
    /// `None` for a draw. A game that was cut short may have one that its board does not show.
    pub winner: Option<Color>,
    /// Whether it was broken off, so that nobody knows its result.
    pub is_unfinished: bool,
    /// Why the mover lost without a move.
    pub fault: Option<String>,
    pub labels: Labels,
}

/// A hosted player's answer.
pub enum Reply {
    /// The policy and the value are there if the position is to be labelled.
    Move(Point, Option<(Vec<f32>, f32)>),
    Fault(String),
}

#[derive(Default)]
pub struct Slot {
    game: Option<Box<Game>>,
    /// Whether it is to have no further game.
    is_closed: bool,
}

struct Game {
    record: Finished,
    seed: u64,
    opening_length: usize,
    stage: Stage,
    /// The mover's search, or else the last one.
    tree: Option<Tree>,
    /// What an engine that plays itself has found in this game.
    memory: Option<search::Table>,
    /// Who is proven to win from here.
    proven: Option<Color>,
}

enum Stage {
    /// The mover has not been asked yet.
    Open,
    /// The game waits for the hosted player of this number.
    Waiting(usize),
    /// The tree's answers begin at this row.
    Evaluated(usize),
    Replied(Point, Option<(Vec<f32>, f32)>),
    Ended,
}

impl Slot {
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub fn awaits(&self, host: usize) -> bool {
        self.game
            .as_ref()
            .is_some_and(|game| matches!(game.stage, Stage::Waiting(one) if one == host))
    }

    pub fn prefetch(&self) {
        self.game.as_deref().inspect(|&game| prefetch(game, 1));
    }

    pub fn tree(&self) -> Option<&Tree> {
        self.game.as_ref()?.tree.as_ref()
    }

    /// The board of a game that is waiting, and its seed.
    pub fn position(&self) -> (Board, u64) {
        let game = self.game.as_ref().expect("a game is waiting");
        (game.record.board.clone(), game.seed)
    }

    pub fn receive(&mut self, reply: Reply) -> Result<(), IllegalMove> {
        let game = self.game.as_mut().expect("a game is waiting");
        match reply {
            Reply::Move(point, label) => {
                game.record.board.check(point)?;
                game.stage = Stage::Replied(point, label);
            }
            Reply::Fault(reason) => {
                game.record.winner = Some(!game.record.board.turn().color);
                (game.record.fault, game.stage) = (Some(reason), Stage::Ended);
            }
        }
        Ok(())
    }

    /// Notes where its tree's answers begin, and returns how many they are.
    pub fn expect_answers(&mut self, first_row: usize) -> usize {
        self.game.as_mut().expect("a game is waiting").stage = Stage::Evaluated(first_row);
        self.tree().map_or(0, |tree| tree.leaves().len())
    }

    /// The rows of the next batch that it has a right to.
    pub fn rows(&self) -> usize {
        match self.game.as_deref() {
            Some(Game { stage: Stage::Waiting(_), tree: Some(tree), .. }) => {
                1 + tree.leaves_ahead()
            }
            _ => 1,
        }
    }

    /// Plays on, also into the next game, until the host is needed or play must pause.
    pub fn advance(&mut self, run: &Run<'_>, round: &Round<'_>) {
        loop {
            if let Some(game) = &mut self.game {
                game.advance(run, round);
                let ended = self.game.take_if(|game| matches!(game.stage, Stage::Ended));
                let Some(game) = ended else { return };
                lock(&run.finished).push(game.record);
                if round.is_crowded {
                    return self.is_closed = true;
                }
            }
            if run.must_pause() {
                return;
            }
            let number = lock(&run.numbers).next();
            let Some(number) = number else { return self.is_closed = true };
            self.game = Some(Box::new(Game::new(run, number)));
        }
    }
}

impl Game {
    fn new(run: &Run<'_>, number: u64) -> Self {
        let series = run.series;
        let (board, seed) = match &series.fixtures {
            Fixtures::Drawn { opening: Opening::Balanced(_), seed, .. } => {
                (run.openings.get(series.setting, *seed, number), child_seed(*seed, number))
            }
            Fixtures::Drawn { opening: Opening::Listed(boards), seed, .. } => {
                (boards[(number % boards.len() as u64) as usize].clone(), child_seed(*seed, number))
            }
            Fixtures::Drawn { opening, seed, .. } => {
                let (mut board, seed) = (series.setting.empty_board(), child_seed(*seed, number));
                opening.set_up(&mut board, &mut seeded(seed));
                (board, seed)
            }
            Fixtures::Listed(games) => {
                let (board, seed) = &games[number as usize];
                (Board::clone(board), *seed)
            }
        };
        let (opening_length, labels) = (board.moves().len(), Labels::default());
        let record =
            Finished { number, board, winner: None, is_unfinished: false, fault: None, labels };
        Self {
            record,
            seed,
            opening_length,
            stage: Stage::Open,
            tree: None,
            memory: None,
            proven: None,
        }
    }

    fn advance(&mut self, run: &Run<'_>, round: &Round<'_>) {
        let series = run.series;
        loop {
            let mover = self.record.board.turn().color;
            let side = (self.record.number as usize % 2 + mover as usize) % series.players.len();
            let player = series.players[side].in_game(self.seed);
            let waiting = player.host().map_or(Stage::Open, Stage::Waiting);
            match std::mem::replace(&mut self.stage, waiting) {
                stage @ (Stage::Waiting(_) | Stage::Ended) => return self.stage = stage,
                Stage::Open if self.begin_move(run, player, round) => {}
                Stage::Open => return,
                Stage::Evaluated(first) => {
                    self.tree.as_mut().expect("a tree asked").back_up(round.answers, first);
                    self.go_on_searching(series, round);
                }
                Stage::Replied(point, label) => {
                    self.note_value(label.as_ref().map_or(0.0, |(_, value)| *value), false, point);
                    self.play(
                        series,
                        point,
                        label.as_ref().map(|(policy, value)| (&policy[..], *value)),
                    );
                }
            }
        }
    }

    /// False if the series was stopped, which may have cut a search short.
    fn begin_move(&mut self, run: &Run<'_>, player: &Player, round: &Round<'_>) -> bool {
        let (series, board, is_stopped) = (run.series, &self.record.board, &|| run.is_stopped());
        match &player.kind {
            Kind::Hosted(_) => {}
            Kind::Tree(options, evaluator) => {
                let seed = move_seed(player.seed, self.seed, board);
                let mut tree = Tree::new(board.clone(), options, seed, self.tree.take());
                if let Evaluator::Network(_) = evaluator {
                    let network = evaluator.network(board.rule()).expect("the rule was checked");
                    tree.search_natively(network, is_stopped);
                    if is_stopped() {
                        return false;
                    }
                }
                self.tree = Some(tree);
                self.go_on_searching(series, round);
            }
            _ => {
                let policy = &mut [0.0; Size::MAX * Size::MAX][..series.setting.size.area()];
                let (point, value) = match series.players.len() {
                    1 => player.teach(board, self.seed, Some(&mut self.memory), is_stopped, policy),
                    _ => (player.play(board, self.seed, is_stopped), 0.0),
                };
                if is_stopped() {
                    return false;
                }
                self.note_value(value, matches!(player.kind, Kind::Engine(_)), point);
                self.play(series, point, Some((policy, value)));
            }
        }
        true
    }

    fn go_on_searching(&mut self, series: &Series, round: &Round<'_>) {
        let tree = self.tree.as_mut().expect("a search is under way");
        tree.advance();
        tree.look_ahead(|wanted| round.claim_rows(wanted));
        if tree.leaves().is_empty() {
            let policy = &mut [0.0; Size::MAX * Size::MAX][..series.setting.size.area()];
            let (point, value) = tree.conclude(policy);
            let label = tree.is_full().then_some((&*policy, value));
            self.note_value(value, true, point);
            self.play(series, point, label);
        }
    }

    /// Follows the proofs through the mover's `value`. A search plays the `point` of its proof,
    /// but any other player may throw the win away.
    fn note_value(&mut self, value: f32, is_search: bool, point: Point) {
        let (board, mover) = (&self.record.board, self.record.board.turn().color);
        let keeps_the_win = || {
            let after = board.after(point);
            evaluate(after.position(), None)
                == Ok((mover.sign() * after.turn().color.sign()).into())
        };
        self.proven = match value {
            -1.0 => Some(!mover),
            1.0 if is_search || keeps_the_win() => Some(mover),
            _ => self.proven.filter(|&winner| winner != mover),
        };
    }

    fn play(&mut self, series: &Series, point: Point, label: Option<(&[f32], f32)>) {
        let Finished { number, board, winner, is_unfinished, labels, .. } = &mut self.record;
        let (mover, label) = (board.turn().color, label.filter(|_| series.players.len() == 1));
        if let Some((policy, value)) = label {
            labels.push(board.moves().len(), value, policy);
        }
        board.play(point).expect("the move is legal");
        let Endings { resign, played_out, max_moves, max_new_moves } = series.endings;
        let is_hopeless = label.zip(resign).is_some_and(|((_, value), most)| value <= most);
        let resigns = is_hopeless && !board.is_over() && !number.is_multiple_of(played_out);
        *winner = match board.is_over() {
            true => board.winner(),
            false if resigns => Some(!mover),
            false => self.proven,
        };
        let is_long = max_moves.is_some_and(|most| board.moves().len() >= most);
        let has_ended = board.is_over() || resigns || is_long;
        let is_broken_off = max_new_moves == Some(board.moves().len() - self.opening_length);
        *is_unfinished = is_broken_off && !has_ended && winner.is_none();
        self.stage = if has_ended || is_broken_off { Stage::Ended } else { Stage::Open };
    }
}
