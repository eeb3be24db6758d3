//! The weights of one rule as plain arrays, which files and PyTorch both hold.

use std::ops::{Index, IndexMut, RangeInclusive};

use super::head::{FIRST, INPUTS, POLICY_UNITS, SCORES, SECOND};
use super::knights::KNIGHT_ROWS;
use super::line_codes::LINE_ROWS;
use super::network::CHANNELS;
use super::windows::MOST_GAPS;
use crate::game::{Color, Rule};
use crate::runtime::InvalidInput;

/// Far more than training gives, and far too little for any sum to overflow.
const MOST_WEIGHT: f32 = 1e6;

/// docs/engine.md says what each holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Lines,
    Knights,
    Thresholds,
    WindowThresholds,
    WindowPolicy,
    First,
    Second,
    Scores,
    Policy,
}

/// Whole numbers are held as floats too.
pub struct Parts {
    pub rule: Rule,
    numbers: [Vec<f32>; Part::ALL.len()],
}

impl Part {
    pub const ALL: [Self; 9] = [
        Self::Lines,
        Self::Knights,
        Self::Thresholds,
        Self::WindowThresholds,
        Self::WindowPolicy,
        Self::First,
        Self::Second,
        Self::Scores,
        Self::Policy,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Lines => "lines",
            Self::Knights => "knights",
            Self::Thresholds => "thresholds",
            Self::WindowThresholds => "window_thresholds",
            Self::WindowPolicy => "window_policy",
            Self::First => "first",
            Self::Second => "second",
            Self::Scores => "scores",
            Self::Policy => "policy",
        }
    }

    pub fn shape(self, rule: Rule) -> Vec<usize> {
        let (tables, roles) = (1 + usize::from(rule.has_fouls()), Parts::roles(rule));
        match self {
            Self::Lines => vec![tables, LINE_ROWS, CHANNELS],
            Self::Knights => vec![tables, KNIGHT_ROWS, CHANNELS],
            Self::Thresholds => vec![CHANNELS / 2],
            Self::WindowThresholds | Self::WindowPolicy => vec![roles, 2, MOST_GAPS, CHANNELS],
            Self::First => vec![roles, INPUTS + 1, FIRST],
            Self::Second => vec![roles, FIRST + 1, SECOND],
            Self::Scores => vec![roles, SCORES, SECOND + 1],
            Self::Policy => vec![roles, POLICY_UNITS + 1, CHANNELS],
        }
    }

    /// The range of a part that holds whole numbers.
    pub const fn whole_range(self) -> Option<RangeInclusive<f32>> {
        match self {
            Self::Lines | Self::Knights => Some(-32.0..=31.0),
            Self::Thresholds => Some(0.0..=127.0),
            Self::WindowThresholds => Some(0.0..=255.0),
            _ => None,
        }
    }

    pub fn check(self, rule: Rule, numbers: &[f32]) -> Result<(), InvalidInput> {
        let (least, most) = self.whole_range().unwrap_or(-MOST_WEIGHT..=MOST_WEIGHT).into_inner();
        let is_within = |number: &f32| (least <= *number) & (*number <= most);
        if numbers.iter().fold(true, |all, number| all & is_within(number)) {
            return Ok(());
        }
        let number = numbers.iter().find(|number| !is_within(number)).expect("one is outside");
        Err(self.fault(rule, &format!("holds {number}, but must be from {least} to {most}")))
    }

    pub fn fault(self, rule: Rule, fault: &str) -> InvalidInput {
        InvalidInput(format!("the tensor {}.{} {fault}", rule.name(), self.name()))
    }
}

impl Parts {
    /// The rule must have shapes.
    pub fn zeros(rule: Rule) -> Self {
        Self { rule, numbers: Part::ALL.map(|part| vec![0.0; part.shape(rule).iter().product()]) }
    }

    pub fn set(&mut self, part: Part, numbers: &[f32]) -> Result<(), InvalidInput> {
        if numbers.len() != self[part].len() {
            let shape = part.shape(self.rule);
            return Err(part.fault(self.rule, &format!("must have the shape {shape:?}")));
        }
        part.check(self.rule, numbers)?;
        self[part].copy_from_slice(numbers);
        Ok(())
    }

    /// Black and White in Renju, one and two stones left in Connect6, and otherwise one.
    pub const fn roles(rule: Rule) -> usize {
        rule.stones_per_turn() as usize + rule.has_fouls() as usize
    }

    /// Which table of lines or knights is that of `color`.
    pub const fn table(&self, color: Color) -> usize {
        if self.rule.has_fouls() { color as usize } else { 0 }
    }

    pub fn rows(&self, part: Part) -> &[[f32; CHANNELS]] {
        self[part].as_chunks().0
    }

    pub fn of_role(&self, part: Part, role: usize) -> &[f32] {
        let length = self[part].len() / Self::roles(self.rule);
        &self[part][role * length..][..length]
    }

    pub fn of_role_mut(&mut self, part: Part, role: usize) -> &mut [f32] {
        let length = self[part].len() / Self::roles(self.rule);
        &mut self[part][role * length..][..length]
    }
}

impl Index<Part> for Parts {
    type Output = [f32];

    fn index(&self, part: Part) -> &[f32] {
        &self.numbers[part as usize]
    }
}

impl IndexMut<Part> for Parts {
    fn index_mut(&mut self, part: Part) -> &mut [f32] {
        &mut self.numbers[part as usize]
    }
}
