use gomokit::grid::{Bits, Point};
use gomokit::search::mcts::Priors;
use proptest::prelude::*;

use crate::generate::{any_rng, any_setting, cases};

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn priors_are_the_softmax_over_the_open_points(
        (_, size) in any_setting(),
        spread in prop_oneof![Just(0.0), 0.1..30.0_f32, Just(1e4), Just(f32::MAX)],
        barred in prop_oneof![Just(0.0), Just(0.3), Just(1.0_f32)],
        mut rng in any_rng(),
    ) {
        let open: Bits = size.points().filter(|point| point.index() == 7 || rng.bool()).collect();
        let draw = |_| match rng.f32() < barred {
            true => f32::NEG_INFINITY,
            false => spread * (2.0 * rng.f32() - 1.0),
        };
        let logits: Vec<f32> = size.points().map(draw).collect();
        let logit = |point: Point| f64::from(logits[point.index()].max(f32::MIN));
        let highest = open.iter().map(logit).fold(f64::MIN, f64::max);
        let sum: f64 = open.iter().map(|point| libm::exp(logit(point) - highest)).sum();

        let mut priors = Priors::softmax(logits.iter().copied(), &open);
        prop_assert_eq!(priors.iter().map(|(point, _)| point).collect::<Bits>(), open);
        for (point, prior) in priors.iter() {
            let exact = libm::exp(logit(point) - highest) / sum;
            prop_assert!((f64::from(prior) - exact).abs() < 1e-5 * exact + 1e-29, "{prior} {exact}");
        }

        let mut left: Vec<_> = priors.iter().collect();
        left.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (index, &(point, prior)) in left.iter().enumerate() {
            let sum: f32 = left[index..].iter().map(|(_, prior)| prior).sum();
            prop_assert!((priors.sum - sum).abs() <= 1e-4 * sum);
            prop_assert_eq!(priors.best, Some((point, prior)));
            prop_assert_eq!(priors.take(point), prior);
        }
        prop_assert_eq!((priors.best, priors.sum), (None, 0.0));
    }
}
