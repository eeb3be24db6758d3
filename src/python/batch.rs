//! The batch functions. `gomokit._arrays.batch` checks dtypes and layouts, and makes the output arrays.

use std::sync::Arc;

use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArray3};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arrays::{PlaneType, rows, writable};
use super::boards;
use super::convert::{self, Integer};
use super::engine::PyWeights;
use super::env::Games;
use super::signals::Signals;
use crate::game::renju::Fouls;
use crate::game::{Board, Color, Position, Rule, Setting};
use crate::grid::Size;
use crate::grid::floats::PlaneCell;
use crate::patterns::shapes::{self, Shape};
use crate::patterns::{Planes, Positions};
use crate::runtime::{InvalidInput, SEARCH_NANOS, Workers};
use crate::{eval, exact};

/// Positions of one rule and size.
#[pyclass(module = "gomokit._core", frozen)]
pub struct Batch {
    source: Source,
    rule: Rule,
    size: Size,
    #[pyo3(get)]
    count: usize,
    threads: Option<usize>,
}

enum Source {
    /// The cells, and the movers' signs if they were given.
    Grids(Py<PyArray3<i8>>, Option<Py<PyArray1<i8>>>),
    Boards(Vec<Arc<Board>>),
    /// The boards of an environment, which are read where they lie.
    Games(Py<Games>),
}

/// What a batch function needs for each position.
#[derive(Clone, Copy)]
struct Job {
    cells: usize,
    nanos: usize,
    needs_mover: bool,
}

impl Batch {
    /// Writes `job.cells` elements of `out` for each position.
    fn fill<T: Element>(
        &self,
        out: &Bound<'_, PyAny>,
        job: Job,
        write: impl Fn(Position<'_>, &mut [T]) -> Result<(), InvalidInput> + Sync,
    ) -> PyResult<()> {
        self.fill_until(&Signals::new(), out, job, write)
    }

    /// [`Self::fill`], for a `write` that is long enough to watch the `signals` itself.
    fn fill_until<T: Element>(
        &self,
        signals: &Signals,
        out: &Bound<'_, PyAny>,
        job: Job,
        write: impl Fn(Position<'_>, &mut [T]) -> Result<(), InvalidInput> + Sync,
    ) -> PyResult<()> {
        let (py, &Self { rule, size, count, .. }) = (out.py(), self);
        let mut out = writable::<T>(out, count * job.cells)?;
        let workers = Workers::new(self.threads, count, job.nanos);
        let out = rows(&mut out, count, job.cells);
        let (is_interrupted, poll) = (|| signals.is_raised(), || signals.poll());
        let fill = |positions: Positions<'_>| {
            py.detach(|| {
                positions.fill(&workers, out, job.needs_mover, &write, is_interrupted, poll)
            })
        };
        match &self.source {
            Source::Grids(cells, movers) => {
                let grids = cells.bind(py).try_readonly()?;
                let signs =
                    movers.as_ref().map(|signs| signs.bind(py).try_readonly()).transpose()?;
                let (cells, movers) = (grids.as_array(), signs.as_ref().map(|s| s.as_array()));
                if cells.dim() != (count, size.side(), size.side()) || !cells.is_standard_layout() {
                    return Err(PyValueError::new_err("the grids changed shape during the call"));
                }
                fill(Positions::Grids { rule, size, cells, movers })
            }
            Source::Boards(boards) => {
                fill(Positions::Boards(&boards.iter().map(|board| &**board).collect::<Vec<_>>()))
            }
            Source::Games(games) => {
                games.get().with_boards(|boards| fill(Positions::Boards(boards)))
            }
        }
    }

    fn job(&self, cells: usize, nanos_for_15x15: usize) -> Job {
        Job { cells, nanos: nanos_for_15x15 * self.size.area().div_ceil(256), needs_mover: false }
    }

    fn fill_planes<T: Element + PlaneCell>(
        &self,
        planes: &Planes,
        out: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let job = Job {
            cells: planes.count() * self.size.area(),
            nanos: 20 + planes.nanos::<T>(self.size),
            needs_mover: planes.depend_on_mover(self.rule),
        };
        self.fill::<T>(out, job, |position, out| {
            planes.write(position, out);
            Ok(())
        })
    }
}

#[pymethods]
impl Batch {
    #[staticmethod]
    fn of_grids(
        grids: Bound<'_, PyArray3<i8>>,
        rule: Rule,
        movers: Option<Bound<'_, PyArray1<i8>>>,
        threads: Option<Integer>,
    ) -> PyResult<Self> {
        let count = grids.shape()[0];
        let size = convert::grid_size(rule, &grids.shape()[1..], grids.is_c_contiguous())?;
        if let Some(given) = movers.as_ref().map(|movers| movers.len()).filter(|&len| len != count)
        {
            return Err(PyValueError::new_err(format!(
                "to_move has {given} entries for {count} positions"
            )));
        }
        let source = Source::Grids(grids.unbind(), movers.map(Bound::unbind));
        Ok(Self { source, rule, size, count, threads: convert::threads(threads)? })
    }

    #[staticmethod]
    fn of_boards(
        boards: &Bound<'_, PyAny>,
        rule: Option<Rule>,
        threads: Option<Integer>,
    ) -> PyResult<Self> {
        let (boards, threads) = (boards::shared(boards)?, convert::threads(threads)?);
        let Setting { rule, size } = boards::common_setting(rule, &boards)?;
        Ok(Self { count: boards.len(), source: Source::Boards(boards), rule, size, threads })
    }

    #[staticmethod]
    fn of_games(games: Py<Games>, threads: Option<Integer>) -> PyResult<Self> {
        let about = |boards: &[&Board]| Ok((Setting::of(boards[0]), boards.len()));
        let (Setting { rule, size }, count) = games.get().with_boards(about)?;
        Ok(Self {
            source: Source::Games(games),
            rule,
            size,
            count,
            threads: convert::threads(threads)?,
        })
    }

    #[getter]
    fn rule(&self) -> &'static str {
        self.rule.name()
    }

    #[getter]
    fn size(&self) -> usize {
        self.size.side()
    }

    fn plane_count(&self, planes: &Bound<'_, PyAny>) -> PyResult<usize> {
        Ok(convert::planes(self.rule, Some(planes))?.count())
    }

    /// Raises what `planes` would, without writing any.
    fn check_planes(&self, planes: &Bound<'_, PyAny>) -> PyResult<()> {
        let needs_mover = convert::planes(self.rule, Some(planes))?.depend_on_mover(self.rule);
        let unused = PyArray1::<u8>::zeros(planes.py(), self.count, false);
        self.fill::<u8>(&unused, Job { needs_mover, ..self.job(1, 15) }, |_, _| Ok(()))
    }

    fn planes(&self, planes: &Bound<'_, PyAny>, out: &Bound<'_, PyAny>) -> PyResult<()> {
        let planes = convert::planes(self.rule, Some(planes))?;
        match out.getattr("dtype")?.extract()? {
            PlaneType::Uint8 => self.fill_planes::<u8>(&planes, out),
            PlaneType::Float32 => self.fill_planes::<f32>(&planes, out),
        }
    }

    fn legal_masks(&self, out: &Bound<'_, PyAny>) -> PyResult<()> {
        let job = Job { needs_mover: self.rule.has_fouls(), ..self.job(self.size.area(), 50) };
        self.fill(out, job, |position, out| {
            position.write_legal(out);
            Ok(())
        })
    }

    fn forbidden_points(&self, out: &Bound<'_, PyAny>) -> PyResult<()> {
        self.fill(out, self.job(self.size.area(), 80), |position, out| {
            Fouls::write(position.stones, out);
            Ok(())
        })
    }

    fn winners(&self, out: &Bound<'_, PyAny>) -> PyResult<()> {
        self.fill(out, self.job(1, 30), |position, out| {
            out[0] = position.stones.winner(position.rule)?.map_or(0, Color::sign);
            Ok(())
        })
    }

    fn evaluate(&self, out: &Bound<'_, PyAny>, weights: Option<&PyWeights>) -> PyResult<()> {
        let network = PyWeights::network(weights, self.rule)?;
        self.fill(out, Job { needs_mover: true, ..self.job(1, 3000) }, |position, out| {
            out[0] = eval::evaluate(position, network)?;
            Ok(())
        })
    }

    fn priors(&self, out: &Bound<'_, PyAny>, weights: Option<&PyWeights>) -> PyResult<()> {
        let network = PyWeights::network(weights, self.rule)?;
        let job = Job { needs_mover: true, ..self.job(self.size.area(), 8000) };
        self.fill(out, job, |position, out| eval::priors(position, network, out))
    }

    /// For each position the network's logits, which are 0 for a stone, and last its value.
    fn answers(&self, out: &Bound<'_, PyAny>, weights: Option<&PyWeights>) -> PyResult<()> {
        let (network, area) = (PyWeights::network(weights, self.rule)?, self.size.area());
        self.fill(out, Job { needs_mover: true, ..self.job(area + 1, 4000) }, |position, out| {
            out.fill(0.0);
            out[area] =
                eval::logits_and_value(position, network, &position.stones.empty_points(), out);
            Ok(())
        })
    }

    fn exact_values(&self, out: &Bound<'_, PyAny>, nodes: Option<Integer>) -> PyResult<()> {
        let nodes = nodes.map(|nodes| convert::positive("nodes", nodes)).transpose()?;
        let nodes = nodes.map_or(exact::USUAL_NODES, |nodes| nodes as u64);
        let job = Job { cells: self.size.area(), nanos: SEARCH_NANOS, needs_mover: true };
        let signals = &Signals::new();
        self.fill_until(signals, out, job, |position, out| {
            exact::write_values(position, nodes, &|| signals.is_raised(), out)
        })
    }

    fn count_shapes(&self, out: &Bound<'_, PyAny>) -> PyResult<()> {
        self.rule.check_shapes("count_shapes")?;
        self.fill(out, self.job(2 * Shape::ladder(self.rule).len(), 1500), |position, out| {
            shapes::count_shapes(position.stones, position.rule, out);
            Ok(())
        })
    }

    fn point_shapes(&self, out: &Bound<'_, PyAny>) -> PyResult<()> {
        self.rule.check_shapes("point_shapes")?;
        self.fill(out, self.job(8 * self.size.area(), 400), |position, out| {
            shapes::write_point_shapes(position.stones, position.rule, out);
            Ok(())
        })
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Batch>()
}
