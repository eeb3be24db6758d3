//! What datasets call the built-in engine, so that labels from different ones are told apart.

use crate::eval::Weights;
use crate::game::Rule;

/// Goes up with each release whose search gives other moves or values from the same weights.
const SEARCH_VERSION: u32 = 4;

pub fn engine_name(rule: Rule) -> String {
    if !rule.has_shapes() {
        return format!("search {SEARCH_VERSION}");
    }
    format!("search {SEARCH_VERSION}, weights {:016x}", Weights::built_in_digest(rule))
}
