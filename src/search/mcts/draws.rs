//! Drawing moves by adding Gumbel noise to their logits.

use crate::grid::{Point, Size};
use crate::runtime::Rng;

/// Far more than rounding can change a logit.
const ROUNDING_MARGIN: f32 = 1e-3;
/// The bits of a sort key that hold the move's place.
const PLACES: u32 = (Size::MAX * Size::MAX).next_power_of_two() as u32 - 1;

/// A draw from the Gumbel distribution. The highest of logits plus draws follows their softmax.
pub fn draw(rng: &mut Rng) -> f32 {
    draw_at(rng.f64())
}

fn draw_at(uniform: f64) -> f32 {
    -libm::log(-libm::log(uniform.max(f64::MIN_POSITIVE))) as f32
}

/// The `count` moves whose logits plus `noise` times a draw are highest, with those sums. The
/// highest comes first, and of equals the earlier.
pub fn highest_draws(
    priors: impl Iterator<Item = (Point, f32)>,
    count: usize,
    noise: f32,
    rng: &mut Rng,
) -> Vec<(Point, f32)> {
    let mut moves = Vec::with_capacity(priors.size_hint().1.unwrap_or(0));
    priors.for_each(|(point, prior)| moves.push((point, prior, rng.f64())));
    // The likely winners go first, so that few of the others need a logarithm.
    let key = |(&(_, prior, uniform), place): (&(Point, f32, f64), u32)| {
        let promise = if noise > 0.0 { prior / (1.0 - uniform) as f32 } else { prior };
        !promise.to_bits() & !PLACES | place
    };
    let mut keys: Vec<u32> = moves.iter().zip(0..).map(key).collect();
    if count < keys.len() {
        keys.select_nth_unstable(count).0.sort_unstable();
    }

    let (mut best, mut least_odds) = (Vec::<(usize, f32)>::with_capacity(count + 1), 0.0);
    for place in keys.into_iter().map(|key| (key & PLACES) as usize) {
        let (_, prior, uniform) = moves[place];
        // A draw is at most `-ln(1 - uniform)`.
        if noise <= 1.0 && f64::from(prior) < least_odds * (1.0 - uniform) {
            continue;
        }
        let sum = libm::logf(prior) + noise * draw_at(uniform);
        let is_ahead =
            |other: &(usize, f32)| other.1.total_cmp(&sum).then(place.cmp(&other.0)).is_gt();
        if best.get(count - 1).is_some_and(is_ahead) {
            continue;
        }
        best.insert(best.partition_point(is_ahead), (place, sum));
        best.truncate(count);
        if let Some((_, least)) = best.get(count - 1) {
            least_odds = f64::from(libm::expf(least - ROUNDING_MARGIN));
        }
    }
    best.into_iter().map(|(place, sum)| (moves[place].0, sum)).collect()
}
