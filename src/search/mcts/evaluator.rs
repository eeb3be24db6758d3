//! Who gives a tree's leaves their logits and values.

use super::tree::Options;
use crate::grid::Size;
use crate::patterns::Planes;

#[derive(Clone)]
pub enum Evaluator {
    /// The built-in network, which each tree runs by itself.
    Network,
    /// The host is shown these planes of many trees' leaves, and knows the evaluator by a number.
    Hosted { planes: Planes, host: usize },
}

impl Evaluator {
    /// Roughly how long a simulation takes in the core, to plan threads.
    pub const fn leaf_nanos(&self, size: Size) -> usize {
        size.area() * if matches!(self, Self::Network) { 20 } else { 5 }
    }

    /// Roughly how long a tree works before its search is done or needs the host.
    pub const fn nanos(&self, options: &Options, size: Size) -> usize {
        self.leaf_nanos(size)
            * match self {
                Self::Network => options.simulations as usize,
                Self::Hosted { .. } => options.leaves,
            }
    }
}
