//! The files of version 0.1. They know no knights and no windows, and have a separate stack of layers
//! for each score, half as wide. Side by side, those two are a stack of today's.

use super::head::{FIRST, INPUTS, ROOT_OFFSET, SECOND};
use super::network::CHANNELS;
use super::parts::{Part, Parts};
use crate::game::Rule;
use crate::runtime::InvalidInput;

pub const LATER_PARTS: [Part; 3] = [Part::Knights, Part::WindowThresholds, Part::WindowPolicy];

const OLD_FIRST: usize = FIRST / 2;
const OLD_SECOND: usize = SECOND / 2;

/// `read` gives the numbers of a part that has the given shape.
pub fn migrated(
    rule: Rule,
    read: impl Fn(Part, &[usize]) -> Result<Vec<f32>, InvalidInput>,
) -> Result<Parts, InvalidInput> {
    let (mut parts, roles) = (Parts::zeros(rule), Parts::roles(rule));
    for part in [Part::Lines, Part::Thresholds, Part::Policy] {
        parts.set(part, &read(part, &part.shape(rule))?)?;
    }
    let first = read(Part::First, &[roles, 2, CHANNELS + 1, OLD_FIRST])?;
    let second = read(Part::Second, &[roles, 2, OLD_FIRST + 1, OLD_SECOND])?;
    let scores = read(Part::Scores, &[roles, 2, OLD_SECOND + 1])?;
    for index in 0..2 * roles {
        let (role, stack) = (index / 2, index % 2);

        let old = &first.as_chunks::<OLD_FIRST>().0[index * (CHANNELS + 1)..][..=CHANNELS];
        let rows = parts.of_role_mut(Part::First, role).as_chunks_mut::<FIRST>().0;
        for unit in 0..OLD_FIRST {
            let weights = old[..CHANNELS].iter().map(|row| row[unit]);
            let place = stack * OLD_FIRST + unit;
            rows.iter_mut().zip(weights.clone()).for_each(|(row, weight)| row[place] = weight);
            // Nothing was subtracted from the square roots.
            rows[INPUTS][place] = old[CHANNELS][unit] + ROOT_OFFSET * weights.sum::<f32>();
        }

        let old = &second.as_chunks::<OLD_SECOND>().0[index * (OLD_FIRST + 1)..][..=OLD_FIRST];
        let rows = parts.of_role_mut(Part::Second, role).as_chunks_mut::<SECOND>().0;
        for (input, old) in old.iter().enumerate() {
            let place = if input == OLD_FIRST { FIRST } else { stack * OLD_FIRST + input };
            rows[place].as_chunks_mut().0[stack] = *old;
        }

        let [weights @ .., bias] = scores.as_chunks::<{ OLD_SECOND + 1 }>().0[index];
        let row = &mut parts.of_role_mut(Part::Scores, role)[stack * (SECOND + 1)..];
        (row.as_chunks_mut().0[stack], row[SECOND]) = (weights, bias);
    }
    Ok(parts)
}
