//! Files of weights, in the safetensors format that docs/engine.md describes.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use safetensors::{Dtype, SafeTensors};

use super::line_codes::{Rows, SIDES};
use super::network::{CHANNELS, Channels, FIRST, Head, Layer, Network, SECOND, Scorer};
use crate::game::{Color, Rule};
use crate::runtime::{InvalidInput, excerpt, scramble};

static BUILT_IN: &[u8] = include_bytes!("weights.safetensors");

/// Each rule's tensors are called `RULE.PART`.
const PARTS: [&str; 6] = ["lines", "thresholds", "first", "second", "scores", "policy"];
/// A file has a row for each line that is no greater than its mirror image.
const ROWS: usize = SIDES * (SIDES - 1) / 2;
/// Far more than training gives, and far too little for any sum to overflow.
const MOST_WEIGHT: f32 = 1e6;

/// The networks of one file.
pub struct Weights([Option<Network>; Rule::ALL.len()]);

/// One rule's tensors in a file.
struct Tensors<'a> {
    file: &'a SafeTensors<'a>,
    rule: Rule,
}

impl Weights {
    pub fn read(bytes: &[u8]) -> Result<Self, InvalidInput> {
        let (file, mut networks) = (opened(bytes)?, [const { None }; _]);
        let mut names = file.names();
        names.sort_unstable();
        for name in names {
            let owns =
                |rule: &Rule| PARTS.iter().any(|part| name == format!("{}.{part}", rule.name()));
            let rule = Rule::ALL.into_iter().filter(|rule| rule.has_shapes()).find(owns);
            let rule = rule.ok_or_else(|| {
                InvalidInput(format!("the tensor {:?} is no part of the network", excerpt(name)))
            })?;
            if networks[rule as usize].is_none() {
                networks[rule as usize] = Some(Tensors { file: &file, rule }.network()?);
            }
        }
        match file.is_empty() {
            true => Err(InvalidInput("the file has no tensors".into())),
            false => Ok(Self(networks)),
        }
    }

    pub fn network(&self, rule: Rule) -> Result<&Network, InvalidInput> {
        self.0[rule as usize].as_ref().ok_or_else(|| {
            let rules = Rule::ALL.into_iter().filter(|&rule| self.0[rule as usize].is_some());
            let rules = rules.map(Rule::name).collect::<Vec<_>>().join(", ");
            InvalidInput(format!("these weights are for {rules}, not for {}", rule.name()))
        })
    }

    /// A hash of the built-in weights for `rule`, which must have shapes.
    pub fn built_in_digest(rule: Rule) -> u64 {
        let file = opened(BUILT_IN).expect("the built-in weights fit");
        let data = |part| file.tensor(&format!("{}.{part}", rule.name())).map(|one| one.data());
        let words = PARTS.into_iter().flat_map(data).flat_map(|data| data.as_chunks().0);
        words.fold(0, |digest, &word| scramble(digest ^ u64::from(u32::from_le_bytes(word))))
    }
}

impl Network {
    /// The rule must have shapes.
    pub fn built_in(rule: Rule) -> &'static Self {
        static ALL: [OnceLock<Network>; Rule::ALL.len()] = [const { OnceLock::new() }; _];
        ALL[rule as usize].get_or_init(|| {
            let network = opened(BUILT_IN).and_then(|file| Tensors { file: &file, rule }.network());
            network.expect("the built-in weights fit")
        })
    }
}

fn opened(bytes: &[u8]) -> Result<SafeTensors<'_>, InvalidInput> {
    SafeTensors::deserialize(bytes)
        .map_err(|error| InvalidInput(format!("this is no safetensors file: {error}")))
}

impl Tensors<'_> {
    fn network(&self) -> Result<Network, InvalidInput> {
        let half = self.integers("thresholds", &[CHANNELS / 2], 0..=127)?;
        let thresholds = Channels(std::array::from_fn(|channel| half[channel % half.len()]));
        Ok(Network { lines: self.lines()?, thresholds, heads: self.heads()? })
    }

    fn lines(&self) -> Result<Box<Rows>, InvalidInput> {
        let colors = 1 + usize::from(self.rule.has_fouls());
        let entries = self.integers("lines", &[colors, ROWS, CHANNELS], -32..=31)?;
        let mut lines = Rows::zeros();
        for color in Color::ALL {
            let rows = &entries.as_chunks().0[color as usize % colors * ROWS..];
            let sides = (1..SIDES).flat_map(|less| (less..SIDES).map(move |more| (less, more)));
            for ((less, more), mut row) in sides.zip(rows.iter().copied()) {
                // A row begins with the half for its own colour.
                row.rotate_left(color as usize * CHANNELS / 2);
                lines.set(color, less, more, &row);
                lines.set(color, more, less, &row);
            }
        }
        Ok(lines)
    }

    fn heads(&self) -> Result<Box<[[Head; 2]; 2]>, InvalidInput> {
        let roles = usize::from(self.rule.stones_per_turn()) + usize::from(self.rule.has_fouls());
        let first = self.floats("first", &[roles, 2, CHANNELS + 1, FIRST])?;
        let second = self.floats("second", &[roles, 2, FIRST + 1, SECOND])?;
        let scores = self.floats("scores", &[roles, 2, SECOND + 1])?;
        let policy = self.floats("policy", &[roles, FIRST + 1, CHANNELS])?;
        let scorer = |index: usize| {
            let [weights @ .., bias] = scores.as_chunks::<{ SECOND + 1 }>().0[index];
            Scorer { first: layer(&first, index), second: layer(&second, index), weights, bias }
        };
        let head = |role: usize| Head {
            searching: scorer(2 * role),
            calibrated: scorer(2 * role + 1),
            policy: layer(&policy, role),
        };
        let role = |color, stones| if self.rule.has_fouls() { color } else { stones % roles };
        Ok(Box::new([0, 1].map(|color| [0, 1].map(|stones| head(role(color, stones))))))
    }

    fn integers(
        &self,
        part: &str,
        shape: &[usize],
        range: RangeInclusive<i8>,
    ) -> Result<Vec<i8>, InvalidInput> {
        let numbers: Vec<i8> =
            self.data(part, Dtype::I8, shape)?.iter().map(|&byte| byte as i8).collect();
        match numbers.iter().find(|number| !range.contains(number)) {
            Some(number) => Err(self.fault(part, &format!("holds {number}, outside {range:?}"))),
            None => Ok(numbers),
        }
    }

    fn floats(&self, part: &str, shape: &[usize]) -> Result<Vec<f32>, InvalidInput> {
        let words = self.data(part, Dtype::F32, shape)?.as_chunks().0;
        let numbers: Vec<f32> = words.iter().copied().map(f32::from_le_bytes).collect();
        match numbers.iter().find(|number| !(-MOST_WEIGHT..=MOST_WEIGHT).contains(*number)) {
            Some(number) => {
                Err(self.fault(part, &format!("holds {number:e}, outside ±{MOST_WEIGHT:e}")))
            }
            None => Ok(numbers),
        }
    }

    fn data(&self, part: &str, dtype: Dtype, shape: &[usize]) -> Result<&[u8], InvalidInput> {
        let tensor = self.file.tensor(&format!("{}.{part}", self.rule.name()));
        let tensor = tensor.map_err(|_| self.fault(part, "is missing"))?;
        if (tensor.dtype(), tensor.shape()) != (dtype, shape) {
            let found = excerpt(&format!("{} {:?}", tensor.dtype(), tensor.shape()));
            return Err(self.fault(part, &format!("must be {dtype} {shape:?}, not {found}")));
        }
        Ok(tensor.data())
    }

    fn fault(&self, part: &str, fault: &str) -> InvalidInput {
        InvalidInput(format!("the tensor {}.{part} {fault}", self.rule.name()))
    }
}

/// The layer at `index`, from a row for each input and one for the bias.
fn layer<const INPUTS: usize, const N: usize>(numbers: &[f32], index: usize) -> Layer<INPUTS, N> {
    let rows = &numbers.as_chunks().0.as_chunks().0[index * (INPUTS + 1)..];
    Layer { rows: std::array::from_fn(|input| rows[input]), bias: rows[INPUTS] }
}
