//! Who gives a tree's leaves their logits and values.

use std::sync::Arc;

use super::batch::LeafFormat;
use super::tree::Options;
use crate::eval::{Network, Weights};
use crate::game::Rule;
use crate::grid::Size;
use crate::runtime::InvalidInput;

#[derive(Clone)]
pub enum Evaluator {
    /// The built-in network with these weights or its own, which each tree runs by itself.
    Network(Option<Arc<Weights>>),
    /// The host is shown many trees' leaves, and knows the evaluator by a number.
    Hosted { format: LeafFormat, host: usize },
}

impl Evaluator {
    /// The network that the trees run in place of the built-in one.
    pub fn network(&self, rule: Rule) -> Result<Option<&Network>, InvalidInput> {
        match self {
            Self::Network(weights) => Weights::network(weights.as_deref(), rule),
            Self::Hosted { .. } => Ok(None),
        }
    }

    /// Roughly how long a simulation takes in the core, to plan threads.
    pub const fn leaf_nanos(&self, size: Size) -> usize {
        size.area() * if matches!(self, Self::Network(_)) { 20 } else { 5 }
    }

    /// Roughly how long a tree works before its search is done or needs the host.
    pub const fn nanos(&self, options: &Options, size: Size) -> usize {
        self.leaf_nanos(size)
            * match self {
                Self::Network(_) => options.simulations as usize,
                Self::Hosted { .. } => options.leaves,
            }
    }
}
