//! The native half of `gomokit.MCTS`: many trees that share each call of the evaluator.

use ndarray::ArrayView4;
use numpy::{Element, IntoPyArray, PyArray4, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::boards;
use super::convert::{self, Array, Integer};
use super::exclusive::Exclusive;
use super::player::PyPlayer;
use super::signals::Signals;
use crate::play::agents::Kind;
use crate::runtime::Workers;
use crate::search::mcts::{self, Cells, Evaluations, Evaluator, LeafBatch, Request};

/// Keeps a batch's memory for as long as numpy has a view of it.
#[pyclass(frozen)]
struct Lent(LeafBatch);

/// The leaves' planes as an array, without a copy.
pub fn lend(py: Python<'_>, leaves: LeafBatch) -> PyResult<Array<'_>> {
    fn view<'py, T: Element>(owner: &Bound<'py, Lent>, cells: &[T]) -> Array<'py> {
        let planes = ArrayView4::from_shape(owner.get().0.shape, cells).expect("there is room");
        // SAFETY: the array keeps `owner` alive, and nothing moves or touches the cells until it is
        // dropped.
        unsafe { PyArray4::borrow_from_array(&planes, owner.clone().into_any()) }.into_any()
    }
    let owner = Bound::new(py, Lent(leaves))?;
    Ok(match &owner.get().0.cells {
        Cells::Bytes(cells) => view(&owner, cells),
        Cells::Floats(cells) => view(&owner, cells),
    })
}

/// A checked copy of an evaluator's answer, since it may write the next to the same memory.
#[pyclass(name = "Evaluations", module = "gomokit._core")]
pub struct PyEvaluations(Evaluations);

#[pymethods]
impl PyEvaluations {
    #[new]
    fn new(logits: PyReadonlyArray2<'_, f32>, values: PyReadonlyArray1<'_, f32>) -> PyResult<Self> {
        Ok(Self(Evaluations::of(logits.as_slice()?, values.as_slice()?)?))
    }
}

/// Empties the `Evaluations` that Python has returned.
pub fn take_evaluations(answer: &Array<'_>) -> PyResult<Evaluations> {
    Ok(std::mem::take(&mut answer.cast::<PyEvaluations>()?.try_borrow_mut()?.0))
}

#[pyfunction]
fn check_answers(
    logits: PyReadonlyArray2<'_, f32>,
    values: PyReadonlyArray1<'_, f32>,
) -> PyResult<()> {
    Ok(Evaluations::check(logits.as_slice()?, values.as_slice()?)?)
}

/// The trees of the last search.
#[pyclass(module = "gomokit._core", frozen)]
pub struct Forest(Exclusive<mcts::Forest>);

#[pymethods]
impl Forest {
    #[new]
    fn new() -> Self {
        Self(Exclusive::new(mcts::Forest::default(), "MCTS"))
    }

    /// The fields of a `SearchResult`. `evaluate` answers for a hosted evaluator.
    fn search<'py>(
        &self,
        player: PyPlayer,
        boards: &Array<'py>,
        seeds: Vec<u64>,
        evaluate: Py<PyAny>,
        seconds: Option<f64>,
        threads: Option<Integer>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let Kind::Tree(options, evaluator) = &player.0.kind else {
            return Err(PyTypeError::new_err("this player searches no trees"));
        };
        let (py, boards) = (boards.py(), boards::shared(boards)?);
        let size = boards::common_setting(None, &boards)?.size;
        let boards: Vec<_> = boards.into_iter().zip(seeds).collect();
        let nanos = match evaluator {
            Evaluator::Hosted { format, .. } => {
                evaluator.leaf_nanos(size) + format.planes.nanos::<f32>(size)
            }
            Evaluator::Network(_) => evaluator.nanos(options, size),
        };
        let workers =
            Workers::new(convert::threads(threads)?, boards.len() * options.leaves, nanos);
        let evaluate = |leaves| {
            Python::attach(|py| take_evaluations(&evaluate.bind(py).call1((lend(py, leaves)?,))?))
        };
        let (time, signals) = (convert::limits(None, seconds)?.time, Signals::new());
        let should_finish = &|| signals.should_finish();
        let request = Request { boards: &boards, size, options, evaluator, time, should_finish };
        let forest = &mut **self.0.take()?;
        let found = py.detach(|| forest.search(&request, &workers, evaluate, || signals.poll()))?;
        let fields = PyDict::new(py);
        fields.set_item("actions", found.actions.into_pyarray(py))?;
        fields.set_item("policy", found.policies.into_pyarray(py))?;
        fields.set_item("value", found.values.into_pyarray(py))?;
        fields.set_item("full", found.full.into_pyarray(py))?;
        fields.set_item("visits", found.visits.into_pyarray(py))?;
        fields.set_item("q", found.move_values.into_pyarray(py))?;
        fields.set_item("prior", found.priors.into_pyarray(py))?;
        Ok(fields)
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(check_answers, module)?)?;
    module.add_class::<PyEvaluations>()?;
    module.add_class::<Forest>()
}
