//! The native half of `gomokit.MCTS`: many trees that share each call of the evaluator.

use numpy::{IntoPyArray, PyArray4, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::convert::{self, Array, Integer};
use super::exclusive::Exclusive;
use super::signals::Signals;
use crate::game::Rule;
use crate::patterns::Planes;
use crate::runtime::Workers;
use crate::search::mcts::{self, Answers, Gumbel, Method, Puct, Question, Search, Settings};

/// The options of `gomokit.MCTS`, which has checked them.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    method: String,
    simulations: u32,
    noise: f32,
    temperature: f32,
    symmetry: bool,
    quick_share: f32,
    quick_simulations: u32,
    candidates: usize,
    value_scale: f32,
    visit_constant: f32,
    rescale: bool,
    exploration: f32,
    leaves: usize,
}

impl From<Options> for Settings {
    fn from(options: Options) -> Self {
        let Options { simulations, noise, temperature, symmetry, quick_share, leaves, .. } =
            options;
        let Options { quick_simulations, candidates, value_scale, visit_constant, rescale, .. } =
            options;
        let method = match options.method.as_str() {
            "puct" => Method::Puct(Puct { exploration: options.exploration }),
            _ => Method::Gumbel(Gumbel { candidates, value_scale, visit_constant, rescale }),
        };
        Self {
            method,
            simulations,
            noise,
            temperature,
            symmetry,
            quick_share,
            quick_simulations,
            leaves,
        }
    }
}

/// The planes that an evaluator is shown, or none for the built-in network.
pub fn shown_planes(rule: Rule, names: Option<&Array<'_>>) -> PyResult<Option<Planes>> {
    if names.is_none() {
        rule.check_shapes("the built-in network")?;
    }
    names.map(|names| convert::planes(rule, Some(names))).transpose()
}

/// Keeps a question's memory for as long as numpy has a view of it.
#[pyclass(frozen)]
struct Lent(Question);

/// The question's planes as an array, without a copy.
pub fn lend(py: Python<'_>, question: Question) -> PyResult<Bound<'_, PyArray4<f32>>> {
    let owner = Bound::new(py, Lent(question))?;
    // SAFETY: the array keeps `owner` alive, and nothing moves or touches the cells until it is
    // dropped.
    Ok(unsafe { PyArray4::borrow_from_array(&owner.get().0.planes(), owner.clone().into_any()) })
}

/// A copy, since an evaluator may write its next answer to the same memory.
pub fn answers(logits: PyReadonlyArray2<'_, f32>, values: PyReadonlyArray1<'_, f32>) -> Answers {
    let logits = logits.as_array().as_standard_layout().into_owned();
    Answers { logits, values: values.as_array().to_owned() }
}

#[pyfunction]
fn check_answers(
    logits: PyReadonlyArray2<'_, f32>,
    values: PyReadonlyArray1<'_, f32>,
) -> PyResult<()> {
    Ok(Answers::check(logits.as_slice()?, values.as_slice()?)?)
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

    /// The fields of a `SearchResult`. `games` holds a key and a seed for each board. `evaluate`
    /// returns float32 arrays of the right shapes, without NaN. Without `planes`, the built-in
    /// network answers instead.
    #[expect(clippy::too_many_arguments, reason = "they come from Python")]
    fn search<'py>(
        &self,
        boards: &Array<'py>,
        games: Vec<(u64, u64)>,
        evaluate: Py<PyAny>,
        planes: Option<&Array<'py>>,
        options: Options,
        seconds: Option<f64>,
        threads: Option<Integer>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (py, boards, settings) =
            (boards.py(), convert::boards(boards)?, Settings::from(options));
        let (rule, size) = convert::common_setting(None, &boards)?;
        let (planes, time) = (shown_planes(rule, planes)?, convert::limits(None, seconds)?.1);
        let planes = planes.as_ref();
        let boards: Vec<_> =
            boards.into_iter().zip(games).map(|(board, (key, seed))| (board, key, seed)).collect();
        let alone = mcts::Forest::network_nanos(size) * settings.simulations as usize;
        let nanos = mcts::Forest::simulation_nanos(size)
            + planes.map_or(alone, |planes| planes.nanos::<f32>(size));
        let workers =
            Workers::new(convert::threads(threads)?, boards.len() * settings.leaves, nanos);
        let evaluate = |question| {
            Python::attach(|py| {
                let (logits, values) =
                    evaluate.bind(py).call1((lend(py, question)?,))?.extract()?;
                Ok(answers(logits, values))
            })
        };
        let (search, signals) =
            (Search { boards: &boards, size, settings, planes, time }, Signals::new());
        let forest = &mut **self.0.take()?;
        let found = py.detach(|| forest.search(&search, &workers, evaluate, || signals.poll()))?;
        (
            found.actions.into_pyarray(py),
            found.policies.into_pyarray(py),
            found.values.into_pyarray(py),
            found.full.into_pyarray(py),
            found.visits.into_pyarray(py),
            found.move_values.into_pyarray(py),
            found.priors.into_pyarray(py),
        )
            .into_pyobject(py)
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(check_answers, module)?)?;
    module.add_class::<Forest>()
}
