//! The native half of `gomokit.torch.LineNetwork`: its files, and both its passes on a processor.

use std::collections::HashMap;

use ndarray::{Array2, ArrayD};
use numpy::{
    IntoPyArray, PyArray2, PyArrayDyn, PyReadonlyArray2, PyReadonlyArray4, PyReadonlyArrayDyn,
};
use pyo3::prelude::*;

use crate::eval::{Evaluation, Gradient, Network, Part, Parts, SCORES};
use crate::game::{Color, Position, Rule, Stones, Turn};
use crate::grid::Size;
use crate::runtime::{InvalidInput, Workers};

/// Roughly what each pass takes for each point of a position.
const FORWARD_NANOS: usize = 25;
const BACKWARD_NANOS: usize = 60;
/// A thread's gradient takes about as long to set up and add as 50 positions do.
const LEAST_POSITIONS_FOR_A_THREAD: usize = 256;

type Positions = [(Stones, Turn)];
type Arrays<'py> = HashMap<&'static str, Bound<'py, PyArrayDyn<f32>>>;

fn arrays<'py>(py: Python<'py>, parts: &Parts) -> Arrays<'py> {
    let array = |part: Part| {
        let array = ArrayD::from_shape_vec(part.shape(parts.rule), parts[part].to_vec());
        (part.name(), array.expect("a part has its shape").into_pyarray(py))
    };
    Part::ALL.into_iter().map(array).collect()
}

/// The arrays of a rule in a file of weights, or else in the built-in one.
#[pyfunction]
fn network_parts<'py>(py: Python<'py>, file: Option<&[u8]>, rule: Rule) -> PyResult<Arrays<'py>> {
    rule.check_shapes("LineNetwork")?;
    Ok(arrays(py, &Parts::read(file, rule)?))
}

/// One rule's weights at one moment of their training.
#[pyclass(module = "gomokit._core", frozen)]
struct LineNetwork(Box<(Parts, Network)>);

#[pymethods]
impl LineNetwork {
    #[new]
    fn new(rule: Rule, arrays: [PyReadonlyArrayDyn<'_, f32>; Part::ALL.len()]) -> PyResult<Self> {
        rule.check_shapes("LineNetwork")?;
        let mut parts = Parts::zeros(rule);
        for (part, array) in Part::ALL.into_iter().zip(arrays) {
            parts.set(part, array.as_slice()?)?;
        }
        let network = Network::new(&parts);
        Ok(Self(Box::new((parts, network))))
    }

    fn to_file(&self) -> Vec<u8> {
        self.0.0.to_file()
    }

    /// For each position a row of its logits, which are 0 for a stone, and then its scores.
    fn forward<'py>(
        &self,
        planes: PyReadonlyArray4<'py, bool>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let (network, (positions, area)) = (&self.0.1, self.positions(&planes)?);
        let mut rows = Array2::zeros((positions.len(), area + SCORES));
        let workers = Workers::new(Some(threads), positions.len(), FORWARD_NANOS * area);
        let cells = rows.as_slice_mut().expect("the rows are in order");
        let pieces = positions.chunks(workers.piece_len());
        let pieces = pieces.zip(cells.chunks_mut(workers.piece_len() * (area + SCORES)));
        let judge = |(positions, cells): (&Positions, &mut [f32])| {
            for ((stones, turn), row) in positions.iter().zip(cells.chunks_mut(area + SCORES)) {
                let position = Position { stones, rule: network.rule, turn: *turn, moves: &[] };
                let summary =
                    Evaluation::new(position, network).write_logits(&stones.empty_points(), row);
                row[area..].copy_from_slice(&summary.scores);
            }
            Ok::<_, InvalidInput>(())
        };
        planes.py().detach(|| workers.run(pieces, judge, || Ok(())))?;
        Ok(rows.into_pyarray(planes.py()))
    }

    /// The gradient of each part, from that of the rows of `forward`.
    fn backward<'py>(
        &self,
        planes: PyReadonlyArray4<'py, bool>,
        of_rows: PyReadonlyArray2<'py, f32>,
        threads: usize,
    ) -> PyResult<Arrays<'py>> {
        let ((parts, network), (positions, area)) = (&*self.0, self.positions(&planes)?);
        let of_rows = of_rows.as_slice()?;
        if of_rows.len() != positions.len() * (area + SCORES) {
            return Err(InvalidInput("the gradient does not fit the planes".into()).into());
        }
        let length = positions.len().div_ceil(threads.max(1)).max(LEAST_POSITIONS_FOR_A_THREAD);
        let mut sums: Vec<Option<Parts>> = positions.chunks(length).map(|_| None).collect();
        let workers = Workers::new(Some(threads), sums.len(), BACKWARD_NANOS * area * length);
        let pieces =
            positions.chunks(length).zip(of_rows.chunks(length * (area + SCORES))).zip(&mut sums);
        let add_up = |((positions, of_rows), sum): ((&Positions, &[f32]), &mut Option<Parts>)| {
            let mut gradient = Gradient::new(parts, network);
            for ((stones, turn), row) in positions.iter().zip(of_rows.chunks(area + SCORES)) {
                let position = Position { stones, rule: network.rule, turn: *turn, moves: &[] };
                gradient.add(
                    position,
                    &row[..area],
                    std::array::from_fn(|index| row[area + index]),
                );
            }
            *sum = Some(gradient.finish());
            Ok::<_, InvalidInput>(())
        };
        planes.py().detach(|| workers.run(pieces, add_up, || Ok(())))?;
        let total = sums.into_iter().flatten().reduce(|mut total, more| {
            for part in Part::ALL {
                total[part].iter_mut().zip(&more[part]).for_each(|(sum, term)| *sum += term);
            }
            total
        });
        Ok(arrays(planes.py(), &total.unwrap_or_else(|| Parts::zeros(parts.rule))))
    }
}

impl LineNetwork {
    /// The positions that "stones" planes show, and their area.
    fn positions(
        &self,
        planes: &PyReadonlyArray4<'_, bool>,
    ) -> PyResult<(Vec<(Stones, Turn)>, usize)> {
        let (rule, (_, count, rows, cols)) = (self.0.1.rule, planes.as_array().dim());
        let size = rule.size(Some(rows as i64))?;
        if count != 3 + usize::from(rule.stones_per_turn()) || rows != cols {
            return Err(InvalidInput("these are not the planes \"stones\"".into()).into());
        }
        let positions =
            planes.as_slice()?.chunks(count * size.area()).map(|planes| position(planes, size));
        Ok((positions.collect::<Result<_, _>>()?, size.area()))
    }
}

/// The planes are the mover's stones, the opponent's, the last move, whether Black is to move, and
/// in Connect6 whether one stone is left.
fn position(planes: &[bool], size: Size) -> Result<(Stones, Turn), InvalidInput> {
    let (own, opposing) = (&planes[..size.area()], &planes[size.area()..]);
    let color = if planes[3 * size.area()] { Color::Black } else { Color::White };
    let stones_left = if planes.get(4 * size.area()) == Some(&false) { 2 } else { 1 };
    let cells = own.iter().zip(opposing);
    if cells.clone().fold(false, |any, (own, opposing)| any | (own & opposing)) {
        return Err(InvalidInput("a point is set in the planes of both sides".into()));
    }
    let cell = |(&own, &opposing)| color.sign() * (i8::from(own) - i8::from(opposing));
    Ok((
        Stones::from_grid(size, &cells.map(cell).collect::<Vec<_>>())?,
        Turn { color, stones_left },
    ))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(network_parts, module)?)?;
    module.add_class::<LineNetwork>()
}
