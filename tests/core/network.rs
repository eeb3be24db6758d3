//! The network move by move, against the same from scratch. `tests/agents/test_engine.py` checks that
//! against the definition.

use gomokit::eval::{Evaluation, Network};
use gomokit::game::Position;
use gomokit::grid::{Point, Symmetry};
use gomokit::runtime::below;
use proptest::prelude::*;

use crate::generate::{any_rng, any_setting_with_shapes, cases, scattered};

fn judged(evaluation: &mut Evaluation) -> ([f32; 4], Vec<(i32, Point)>) {
    let mut logits = Vec::new();
    let points = evaluation.position().stones.empty_points();
    (evaluation.judge_moves(&points, &mut logits).scores, logits)
}

proptest! {
    #![proptest_config(cases(120))]

    #[test]
    fn any_walk_ends_as_a_fresh_start_would((rule, size) in any_setting_with_shapes(), mut rng in any_rng()) {
        let (network, (_, stones)) = (Network::built_in(rule), scattered(size, &mut rng));
        let turn = rule.turn_from_counts([1, 0], None).unwrap();
        let mut walked = Evaluation::new(Position { stones: &stones, rule, turn, moves: &[] }, network);
        let mut undone = None;
        for _ in 0..150 {
            // A stone that was taken back is often played again.
            let empty = walked.position().stones.empty_points();
            let next = undone.filter(|&point| empty.contains(point) && rng.bool()).or(empty.choose(&mut rng));
            if let Some(point) = next.filter(|_| below(&mut rng, 9) < 5) {
                walked.play(point);
            } else if let Some(&(point, _)) = walked.played().last() {
                walked.undo();
                undone = Some(point);
            }
            if below(&mut rng, 4) > 0 {
                continue;
            }
            let (symmetry, (score, logits)) = (Symmetry::random(&mut rng), judged(&mut walked));
            // The logit of one point needs only the windows through it.
            if let Some(&one) = logits.get(below(&mut rng, logits.len().max(1))) {
                let mut alone = Vec::new();
                walked.judge_moves(&[one.1].into_iter().collect(), &mut alone);
                prop_assert_eq!(alone, [one]);
            }
            let turned = walked.position().stones.transformed(symmetry);
            let mut fresh = Evaluation::new(Position { stones: &turned, ..walked.position() }, network);
            let mut logits: Vec<_> = logits.into_iter().map(|(logit, point)| (logit, symmetry.apply(size, point))).collect();
            logits.sort_by_key(|&(_, point)| point);
            prop_assert_eq!(judged(&mut fresh), (score, logits));
        }
    }
}
