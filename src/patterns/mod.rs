//! What can be read from a position without search: shapes, threats and feature planes.

mod batch;
pub mod explain;
mod planes;
pub mod shapes;
pub mod threats;

pub use batch::Positions;
pub use planes::Planes;
