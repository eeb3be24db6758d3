//! Drawing moves by adding Gumbel noise to their logits.

use crate::grid::{Point, Size};
use crate::runtime::Rng;

/// Far more than rounding can change a logit.
const ROUNDING_MARGIN: f32 = 1e-3;
/// The bits of a sort key that hold the move's place.
const PLACES: u32 = POINTS.next_power_of_two() as u32 - 1;
const POINTS: usize = Size::MAX * Size::MAX;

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
    let (mut points, mut shares) = ([Point::new(0); POINTS], [0.0; POINTS]);
    let length = priors.fold(0, |place, (point, prior)| {
        (points[place], shares[place]) = (point, prior);
        place + 1
    });
    let (mut uniforms, mut keys) = ([0.0; POINTS], [0; POINTS]);
    let (uniforms, keys) = (&mut uniforms[..length], &mut keys[..length]);
    uniforms.fill_with(|| rng.f64());
    // The likely winners go first, so that few of the others need a logarithm.
    for (place, (key, (&prior, &uniform))) in
        (0..).zip(keys.iter_mut().zip(shares.iter().zip(&*uniforms)))
    {
        let promise = if noise > 0.0 { prior / (1.0 - uniform) as f32 } else { prior };
        *key = !promise.to_bits() & !PLACES | place;
    }
    if count < keys.len() {
        keys.select_nth_unstable(count).0.sort_unstable();
    }

    let (mut best, mut least_odds) = (Vec::<(usize, f32)>::with_capacity(count + 1), 0.0);
    for place in keys.iter().map(|key| (key & PLACES) as usize) {
        let (prior, uniform) = (shares[place], uniforms[place]);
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
    best.into_iter().map(|(place, sum)| (points[place], sum)).collect()
}
