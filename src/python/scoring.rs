//! Searches over many boards: the native half of `solve` and `analyse`.

use std::sync::OnceLock;

use pyo3::prelude::*;

use super::convert::{self, Integer, limits};
use super::engine::{Memory, PyWeights, worker_count};
use super::signals::{in_parallel, no_memory};
use crate::game::Board;
use crate::grid::{BadPoint, Bits, Point};
use crate::runtime::{Budget, InvalidInput, SEARCH_NANOS};
use crate::search::{self, Analysis, Request};
use crate::solve::{self, Method, Verdict};

/// The status, the line, whether it is known to be shortest, the nodes used, and the turns.
type Solved = (&'static str, Vec<usize>, bool, u64, Option<u16>);
/// The value, whether it is proven, the depth, the nodes used, the winner's turns, and each
/// candidate's value and line.
type Analysed = (f32, bool, i32, u64, Option<u16>, Vec<(f32, Vec<usize>)>);

/// More candidates than any board has points.
const MOST_TOP: usize = 1000;

fn actions(line: &[Point]) -> Vec<usize> {
    line.iter().map(|point| point.index()).collect()
}

fn analysed(found: &Analysis) -> Analysed {
    let candidates = found.candidates.iter().map(|one| (one.value(), actions(&one.line)));
    (found.value, found.is_proven, found.depth, found.nodes, found.win_in, candidates.collect())
}

#[pyfunction]
pub fn solve_all(
    boards: &Bound<'_, PyAny>,
    method: &Bound<'_, PyAny>,
    shortest: bool,
    nodes: Option<Integer>,
    seconds: Option<f64>,
    threads: Option<Integer>,
) -> PyResult<Vec<Solved>> {
    let method = convert::named("method", method, &Method::ALL, Method::name)?;
    let (py, boards, (nodes, time)) =
        (boards.py(), convert::boards(boards)?, limits(nodes, seconds)?);
    boards.iter().try_for_each(|board| board.rule().check_shapes("solve"))?;
    let nanos = if method == Method::Vcf { 30_000 } else { SEARCH_NANOS };
    in_parallel(py, boards.len(), nanos, threads, |index, interrupted| {
        let budget = &mut Budget::new(nodes, time, interrupted);
        match solve::solve(&boards[index], method, shortest, budget) {
            Verdict::Win { line, turns, is_shortest } => {
                ("win", actions(&line), is_shortest, budget.used(), Some(turns))
            }
            Verdict::NoWin => ("no_win", Vec::new(), false, budget.used(), None),
            Verdict::Unknown => ("unknown", Vec::new(), false, budget.used(), None),
        }
    })
}

/// If an interrupt or `on_depth` raises, the exception is returned beside what was found until
/// then, with `None` for each board that was not reached. A `network` is for one board.
#[pyfunction]
#[pyo3(signature = (boards, *, nodes, seconds, top, threads, moves, exclude, on_depth, workers, memory, network))]
#[expect(clippy::too_many_arguments, reason = "they are Python keywords")]
pub fn analyse_all(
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
    let (py, boards, (nodes, time)) =
        (boards.py(), convert::boards(boards)?, limits(nodes, seconds)?);
    let rule = boards.first().map(|board| board.rule());
    let request = Request {
        network: network.zip(rule).map(|(weights, rule)| weights.0.network(rule)).transpose()?,
        top: convert::positive("top", top)?.min(MOST_TOP),
        workers: worker_count(workers, time)?,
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
    let tell = |found: Analysis| {
        if let Some(on_depth) = on_depth.as_ref().filter(|_| failure.get().is_none()) {
            let told = Python::attach(|py| on_depth.call1(py, (analysed(&found),)).err());
            told.map(|error| failure.set(error));
        }
    };
    let ended = in_parallel(py, boards.len(), SEARCH_NANOS, threads, |index, interrupted| {
        let must_stop = &|| failure.get().is_some() || interrupted();
        let (request, budget) = (
            Request { among: among.get(index).copied(), ..request },
            &mut Budget::new(nodes, time, must_stop),
        );
        let watcher = on_depth.is_some().then_some(&tell as &dyn Fn(Analysis));
        let found = search::analyse_watched(&boards[index], request, budget, watcher);
        results[index].get_or_init(|| analysed(&found));
    });
    let results = results.into_iter().map(OnceLock::into_inner).collect();
    Ok((results, failure.into_inner().or(ended.err())))
}

/// The legal points that are among `moves`, if given, and not in `exclude`.
fn considered(
    board: &Board,
    moves: Option<&Bound<'_, PyAny>>,
    exclude: Option<&Bound<'_, PyAny>>,
) -> PyResult<Bits> {
    let mut points = if moves.is_some() { Bits::EMPTY } else { board.legal() };
    convert::for_each_move("moves: move", board.size(), moves, |one| {
        let point = one.point().ok_or(BadPoint::Pass)?;
        board.check(point)?;
        points.insert(point);
        Ok(())
    })?;
    convert::for_each_move("exclude: move", board.size(), exclude, |one| {
        points.remove(one.point().ok_or(BadPoint::Pass)?);
        Ok(())
    })?;
    if points.is_empty() && !board.is_over() {
        return Err(InvalidInput("moves and exclude leave no move to analyse".into()).into());
    }
    Ok(points)
}

/// See [`solve::second_stones`].
#[pyfunction]
pub fn second_stones(
    boards: &Bound<'_, PyAny>,
    nodes: Option<Integer>,
    seconds: Option<f64>,
    threads: Option<Integer>,
) -> PyResult<Vec<Vec<usize>>> {
    let (py, boards, (nodes, time)) =
        (boards.py(), convert::boards(boards)?, limits(nodes, seconds)?);
    boards.iter().try_for_each(|board| board.rule().check_shapes("defences"))?;
    in_parallel(py, boards.len(), SEARCH_NANOS, threads, |index, interrupted| {
        let budget = &mut Budget::new(nodes, time, interrupted);
        solve::second_stones(&boards[index], budget).iter().map(Point::index).collect()
    })
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(analyse_all, module)?)?;
    module.add_function(wrap_pyfunction!(second_stones, module)?)?;
    module.add_function(wrap_pyfunction!(solve_all, module)?)
}
