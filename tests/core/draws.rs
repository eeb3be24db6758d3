use gomokit::runtime::below;
use gomokit::search::mcts::draws::{draw, highest_draws};
use proptest::prelude::*;
use proptest::sample::select;

use crate::generate::{any_rng, any_setting, cases};

proptest! {
    #![proptest_config(cases(500))]

    #[test]
    fn the_highest_draws_are_those_of_a_full_sort(
        (_, size) in any_setting(),
        count in select(&[1, 2, 16, 1000][..]),
        noise in select(&[0.0, 0.3, 1.0, 4.0_f32][..]),
        levels in 1..60_usize,
        mut rng in any_rng(),
    ) {
        // With few levels, many priors are equal.
        let prior = |point| (point, libm::expf(-(below(&mut rng, levels) as f32)));
        let priors: Vec<_> = size.points().map(prior).collect();
        let found = highest_draws(priors.iter().copied(), count, noise, &mut rng.clone());

        let sum = |&(point, prior): &(_, f32)| (point, libm::logf(prior) + noise * draw(&mut rng));
        let mut sums: Vec<_> = priors.iter().map(sum).collect();
        sums.sort_by(|a, b| b.1.total_cmp(&a.1));
        sums.truncate(count);
        prop_assert_eq!(found, sums);
    }
}
