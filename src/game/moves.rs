//! Moves, and the one reader of moves as people type them.

use std::borrow::Cow;

use crate::grid::{BadPoint, Point, Size};

/// A stone on a point, or a pass, which gives up one stone of the turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Move(u16);

/// What may close a list of moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Closing {
    BlackWins,
    WhiteWins,
    Draw,
    /// The side to move gives up.
    Resignation,
    Unfinished,
}

const CLOSINGS: [(Closing, &[&str]); 5] = [
    (Closing::BlackWins, &["1-0", "1:0"]),
    (Closing::WhiteWins, &["0-1", "0:1"]),
    (Closing::Draw, &["1/2-1/2", "1/2:1/2", "½-½", "½:½", "0.5-0.5", "0.5:0.5", "1/2", "draw"]),
    (Closing::Resignation, &["resign", "resigns", "resigned"]),
    (Closing::Unfinished, &["*"]),
];

/// Typed text such as `1. H8 2. I9 1-0`, in lower case and without what closes it.
pub struct TypedMoves<'a> {
    text: Cow<'a, str>,
    end: usize,
    pub closing: Option<Closing>,
}

impl Move {
    pub const PASS: Self = Self(u16::MAX);

    #[inline(always)]
    pub const fn point(self) -> Option<Point> {
        if self.0 == Self::PASS.0 { None } else { Some(Point::new(self.0 as usize)) }
    }

    /// The move on another point. A pass stays a pass.
    #[inline(always)]
    pub fn map(self, change: impl FnOnce(Point) -> Point) -> Self {
        self.point().map_or(Self::PASS, |point| change(point).into())
    }

    /// The action of its point, or 65,535 for a pass: how datasets store it.
    pub const fn code(self) -> u16 {
        self.0
    }

    pub fn name(self, size: Size) -> String {
        self.point().map_or_else(|| "pass".into(), |point| size.name(point).to_string())
    }

    /// Reads one name, or "pass", in either letter case.
    pub fn parse(size: Size, word: &str) -> Result<Self, BadPoint> {
        match size.parse(word) {
            Err(BadPoint::Pass) => Ok(Self::PASS),
            point => point.map(Self::from),
        }
    }
}

impl From<Point> for Move {
    #[inline(always)]
    fn from(point: Point) -> Self {
        Self(point.index() as u16)
    }
}

impl Closing {
    pub const fn name(self) -> &'static str {
        match self {
            Self::BlackWins => "black",
            Self::WhiteWins => "white",
            Self::Draw => "draw",
            Self::Resignation => "resign",
            Self::Unfinished => "unfinished",
        }
    }
}

impl<'a> TypedMoves<'a> {
    pub fn new(text: &'a str) -> Self {
        let text: Cow<str> = match text.chars().all(|symbol| normalised(symbol) == symbol) {
            true => text.into(),
            false => text.chars().map(normalised).collect(),
        };
        let words = text.trim_end_matches(|symbol| is_separator(symbol) || symbol == '.');
        let last = words.rsplit(is_separator).next().unwrap_or_default();
        let spelling = without_number(last).trim_matches(['(', ')']);
        let closes = |(_, spellings): &(_, &[&str])| {
            spellings.contains(&last) || spellings.contains(&spelling)
        };
        let closing = CLOSINGS.into_iter().find(closes).map(|(closing, _)| closing);
        let end = if closing.is_some() { words.len() - last.len() } else { text.len() };
        Self { text, end, closing }
    }

    /// Each word that should be a move, without the move numbers. Names may be run together.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let mut rest = &self.text[..self.end];
        std::iter::from_fn(move || {
            loop {
                rest = rest.trim_start_matches(is_separator);
                match without_number(rest) {
                    same if same.len() == rest.len() => break,
                    shorter => rest = shorter,
                }
            }
            let word;
            (word, rest) = rest.split_at(word_length(rest));
            (!word.is_empty()).then(|| word.strip_suffix('.').filter(is_move).unwrap_or(word))
        })
    }
}

/// Whether `word` has the form of a move, on a board of some size.
pub fn is_move(word: &&str) -> bool {
    match word.as_bytes() {
        b"pass" => true,
        [letter, digits @ ..] if letter.is_ascii_lowercase() && !digits.is_empty() => {
            digits.iter().all(u8::is_ascii_digit)
        }
        _ => false,
    }
}

/// Lower case, and ASCII in the place of what Chinese and Japanese keyboards and word processors type.
fn normalised(symbol: char) -> char {
    const FULL_WIDTH_OFFSET: u32 = 'Ａ' as u32 - 'A' as u32;
    match symbol {
        '！'..='～' => char::from((symbol as u32 - FULL_WIDTH_OFFSET) as u8),
        '。' => '.',
        '–' | '—' | '−' => '-',
        '\u{feff}' | '\u{200b}' => ' ',
        _ => symbol,
    }
    .to_ascii_lowercase()
}

fn is_separator(symbol: char) -> bool {
    symbol.is_whitespace() || matches!(symbol, ',' | ';' | '、')
}

/// `text` after a leading `12.`, `12...`, `12)`, `(12)` or `12、`.
fn without_number(text: &str) -> &str {
    let number = text.strip_prefix('(').unwrap_or(text);
    let mark = number.trim_start_matches(|symbol: char| symbol.is_ascii_digit());
    let rest = mark.trim_start_matches(['.', '…', ')', '、']);
    if mark.len() < number.len() && rest.len() < mark.len() { rest } else { text }
}

fn word_length(text: &str) -> usize {
    let mut is_whole = false;
    for (at, symbol) in text.char_indices() {
        if is_separator(symbol)
            || symbol.is_ascii_alphabetic() && (is_whole || &text[..at] == "pass")
        {
            return at;
        }
        is_whole = symbol.is_ascii_digit();
    }
    text.len()
}
