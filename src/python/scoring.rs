//! Searches over many boards: the native half of `solve`, `defences` and `analyse`.

use std::sync::OnceLock;

use pyo3::prelude::*;

use super::board::PyBoard;
use super::boards;
use super::convert::{self, Integer, limits};
use super::engine::{Memory, PyWeights, worker_count};
use super::signals::{in_parallel, no_memory};
use crate::game::Board;
use crate::grid::{BadPoint, Bits, Point};
use crate::runtime::SEARCH_NANOS;
use crate::search::{self, Analysis, Request};
use crate::solve::{self, Method, Verdict};

/// The fields of a `Solution`.
#[pyclass(frozen, get_all, module = "gomokit._core")]
pub struct Solved {
    status: &'static str,
    line: Vec<String>,
    shortest: bool,
    nodes: u64,
    turns: Option<u16>,
}

/// The fields of an `Analysis`.
#[pyclass(frozen, get_all, module = "gomokit._core")]
pub struct Analysed {
    value: f32,
    proven: bool,
    candidates: Vec<ScoredLine>,
    depth: i32,
    nodes: u64,
    win_in: Option<u16>,
}

/// The fields of a `Candidate`.
#[pyclass(frozen, get_all, module = "gomokit._core")]
#[derive(Clone)]
pub struct ScoredLine {
    value: f32,
    line: Vec<String>,
    proven: bool,
}

fn names(board: &Board, points: impl IntoIterator<Item = Point>) -> Vec<String> {
    points.into_iter().map(|point| board.size().name(point).to_string()).collect()
}

impl Analysed {
    fn new(board: &Board, found: Analysis) -> Self {
        let Analysis { candidates, value, is_proven, depth, win_in, nodes } = found;
        let scored = |one: search::Candidate| ScoredLine {
            value: one.value(),
            proven: one.is_proven(),
            line: names(board, one.line),
        };
        let candidates = candidates.into_iter().map(scored).collect();
        Self { value, proven: is_proven, candidates, depth, nodes, win_in }
    }
}

#[pyfunction]
fn solve_all(
    boards: &Bound<'_, PyAny>,
    method: &Bound<'_, PyAny>,
    shortest: bool,
    nodes: Option<Integer>,
    seconds: Option<f64>,
    threads: Option<Integer>,
) -> PyResult<Vec<Solved>> {
    let method = convert::named("method", method, &Method::ALL, Method::name)?;
    let (py, boards, limits) = (boards.py(), boards::shared(boards)?, limits(nodes, seconds)?);
    boards.iter().try_for_each(|board| solve::check_rule(board.rule()))?;
    in_parallel(py, boards.len(), method.usual_nanos(), threads, |index, interrupted| {
        let (board, budget) = (&boards[index], &mut limits.start(interrupted));
        let verdict = solve::solve(board, method, shortest, budget);
        let (status, nodes) = (verdict.name(), budget.used());
        match verdict {
            Verdict::Win { line, turns, is_shortest } => Solved {
                status,
                line: names(board, line),
                shortest: is_shortest,
                nodes,
                turns: Some(turns),
            },
            _ => Solved { status, line: Vec::new(), shortest: false, nodes, turns: None },
        }
    })
}

/// The moves that hold, and those that are undecided.
#[pyfunction]
fn defences(
    board: &Bound<'_, PyBoard>,
    method: &Bound<'_, PyAny>,
    nodes: Option<Integer>,
    seconds: Option<f64>,
    threads: Option<Integer>,
) -> PyResult<(Vec<String>, Vec<String>)> {
    let method = convert::named("method", method, &Method::ALL, Method::name)?;
    let (py, board, limits) = (board.py(), board.borrow().0.clone(), limits(nodes, seconds)?);
    search::check_defences(board.rule(), method)?;
    let found = search::defences(&board, method, |points, trial| {
        in_parallel(py, points.len(), method.usual_nanos(), threads, |index, interrupted| {
            trial(points[index], &mut limits.start(interrupted))
        })
    })?;
    Ok((names(&board, found.holding.iter()), names(&board, found.undecided.iter())))
}

/// If an interrupt or `on_depth` raises, the exception is returned beside what was found until
/// then, with `None` for each board that was not reached. A `network` is for one board.
#[pyfunction]
#[pyo3(signature = (boards, *, nodes, seconds, top, threads, moves, exclude, on_depth, workers, memory, network))]
#[expect(clippy::too_many_arguments, reason = "they are Python keywords")]
fn analyse_all(
    boards: &Bound<'_, PyAny>,
    nodes: Option<Integer>,
    seconds: Option<f64>,
    top: Integer,
    threads: Option<Integer>,
    moves: Option<&Bound<'_, PyAny>>,
    exclude: Option<&Bound<'_, PyAny>>,
    on_depth: Option<Py<PyAny>>,
    workers: Integer,
    memory: Option<&Memory>,
    network: Option<&PyWeights>,
) -> PyResult<(Vec<Option<Analysed>>, Option<PyErr>)> {
    let (py, boards, limits) = (boards.py(), boards::shared(boards)?, limits(nodes, seconds)?);
    let rule = boards.first().map(|board| board.rule());
    let request = Request {
        network: rule.map_or(Ok(None), |rule| PyWeights::network(network, rule))?,
        top: convert::positive("top", top)?.min(Request::MOST_TOP),
        workers: worker_count(workers, limits.time)?,
        table: memory.map(|memory| &*memory.0),
        ..Request::BEST
    };
    boards.iter().try_for_each(|board| search::check_workers(request.workers, board.rule()))?;
    convert::threads(threads)?;
    let narrowed = boards.iter().filter(|_| moves.is_some() || exclude.is_some());
    let among: Vec<Bits> =
        narrowed.map(|board| considered(board, moves, exclude)).collect::<PyResult<_>>()?;
    let mut results = Vec::new();
    results.try_reserve_exact(boards.len()).map_err(|_| no_memory(boards.len(), "results"))?;
    results.resize_with(boards.len(), OnceLock::new);
    let failure = OnceLock::new();
    let ended = in_parallel(py, boards.len(), SEARCH_NANOS, threads, |index, interrupted| {
        let (board, must_stop) = (&boards[index], &|| failure.get().is_some() || interrupted());
        let tell = |found: Analysis| {
            if let Some(on_depth) = on_depth.as_ref().filter(|_| failure.get().is_none()) {
                let told =
                    Python::attach(|py| on_depth.call1(py, (Analysed::new(board, found),)).err());
                told.map(|error| failure.set(error));
            }
        };
        let request = Request { among: among.get(index).copied(), ..request };
        let watcher = on_depth.is_some().then_some(&tell as &dyn Fn(Analysis));
        let found = search::analyse_watched(board, request, &mut limits.start(must_stop), watcher);
        results[index].get_or_init(|| Analysed::new(board, found));
    });
    let results = results.into_iter().map(OnceLock::into_inner).collect();
    Ok((results, failure.into_inner().or(ended.err())))
}

fn considered(
    board: &Board,
    moves: Option<&Bound<'_, PyAny>>,
    exclude: Option<&Bound<'_, PyAny>>,
) -> PyResult<Bits> {
    let (mut chosen, mut excluded) = (Bits::EMPTY, Bits::EMPTY);
    convert::for_each_move("moves: move", board.size(), moves, |one| {
        let point = one.point().ok_or(BadPoint::Pass)?;
        chosen.insert(point);
        Ok(board.check(point)?)
    })?;
    convert::for_each_move("exclude: move", board.size(), exclude, |one| {
        excluded.insert(one.point().ok_or(BadPoint::Pass)?);
        Ok(())
    })?;
    Ok(search::considered(board, moves.map(|_| chosen), excluded)?)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Analysed>()?;
    module.add_class::<ScoredLine>()?;
    module.add_class::<Solved>()?;
    module.add_function(wrap_pyfunction!(analyse_all, module)?)?;
    module.add_function(wrap_pyfunction!(defences, module)?)?;
    module.add_function(wrap_pyfunction!(solve_all, module)?)
}
