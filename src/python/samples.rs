//! The native half of `gomokit.Dataset`: games into columns, and columns into batches.

use ndarray::ArrayView1;
use numpy::{Element, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use super::arrays::{Fresh, PlaneType, empty, planes_buffer, rows, writable};
use super::boards;
use super::convert::{self, Array};
use crate::game::{Board, Color, Move, Setting};
use crate::grid::Symmetry;
use crate::grid::floats::PlaneCell;
use crate::patterns::Planes;
use crate::play::samples::{Columns, Extra, Games, Labels, Lists, Rows, Sample, write_samples};
use crate::runtime::InvalidInput;

fn vector<'py, T: Element>(py: Python<'py>, items: impl Iterator<Item = T>) -> Array<'py> {
    PyArray1::from_iter(py, items).into_any()
}

/// The fields of a `gomokit.data._table.Labels`.
#[derive(IntoPyObject)]
pub struct LabelArrays<'py> {
    counts: Array<'py>,
    plies: Array<'py>,
    values: Array<'py>,
    widths: Array<'py>,
    actions: Array<'py>,
    shares: Array<'py>,
}

pub fn label_arrays<'a, 'py>(
    py: Python<'py>,
    games: impl Iterator<Item = &'a Labels> + Clone,
) -> LabelArrays<'py> {
    LabelArrays {
        counts: vector(py, games.clone().map(|game| game.plies.len() as i64)),
        plies: vector(py, games.clone().flat_map(|game| &game.plies).copied()),
        values: vector(py, games.clone().flat_map(|game| &game.values).copied()),
        widths: vector(py, games.clone().flat_map(|game| &game.widths).map(|&n| i64::from(n))),
        actions: vector(py, games.clone().flat_map(|game| &game.actions).copied()),
        shares: vector(py, games.flat_map(|game| &game.shares).copied()),
    }
}

/// [`label_arrays`] of games that have `counts` labels each, with a row of `policies` for each.
#[pyfunction]
fn sparse_labels<'py>(
    counts: Vec<usize>,
    plies: Vec<u16>,
    values: Vec<f32>,
    policies: PyReadonlyArray2<'py, f32>,
) -> LabelArrays<'py> {
    let rows = policies.as_array();
    let rows = rows.as_standard_layout();
    let mut labels = plies.into_iter().zip(values).zip(rows.outer_iter());
    let mut games = vec![Labels::default(); counts.len()];
    for (game, count) in games.iter_mut().zip(counts) {
        for ((ply, value), policy) in labels.by_ref().take(count) {
            game.push(ply.into(), value, policy.as_slice().expect("the rows are in order"));
        }
    }
    label_arrays(policies.py(), games.iter())
}

/// The columns that hold games, by name. A column of lists is their lengths and their items.
#[derive(IntoPyObject)]
struct GameArrays<'py> {
    moves: [Array<'py>; 2],
    start_black: [Array<'py>; 2],
    start_white: [Array<'py>; 2],
    start_to_move: Array<'py>,
    start_stones_left: Array<'py>,
}

#[pyfunction]
fn game_arrays<'py>(boards: &Array<'py>) -> PyResult<GameArrays<'py>> {
    let (py, boards) = (boards.py(), boards::shared(boards)?);
    let starts: Vec<Board> = boards.iter().map(|board| board.start()).collect();
    let [start_black, start_white] = Color::ALL.map(|color| {
        let sets = starts.iter().map(|start| start.stones().of(color));
        let actions = sets.clone().flat_map(|set| set.iter()).map(|point| point.index() as u16);
        [vector(py, sets.map(|set| set.len() as i64)), vector(py, actions)]
    });
    Ok(GameArrays {
        moves: [
            vector(py, boards.iter().map(|board| board.moves().len() as i64)),
            vector(py, boards.iter().flat_map(|board| board.moves()).map(|one| one.code())),
        ],
        start_black,
        start_white,
        start_to_move: vector(py, starts.iter().map(|start| start.turn().color.sign())),
        start_stones_left: vector(py, starts.iter().map(|start| start.turn().stones_left)),
    })
}

/// A column of lists: its offsets and its items.
#[derive(FromPyObject)]
struct ListColumn<'py, T: Element>(PyReadonlyArray1<'py, i32>, PyReadonlyArray1<'py, T>);

impl<T: Element> ListColumn<'_, T> {
    fn lists(&self) -> PyResult<Lists<'_, T>> {
        Ok(Lists { offsets: self.0.as_slice()?, items: self.1.as_slice()? })
    }
}

/// A shard's columns, by their names.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct ShardColumns<'py> {
    game: PyReadonlyArray1<'py, i64>,
    result: PyReadonlyArray1<'py, f32>,
    moves: ListColumn<'py, u16>,
    plies: ListColumn<'py, u16>,
    values: PyReadonlyArray1<'py, f32>,
    policy_actions: ListColumn<'py, u16>,
    policy_shares: ListColumn<'py, f32>,
    start_black: ListColumn<'py, u16>,
    start_white: ListColumn<'py, u16>,
    start_to_move: PyReadonlyArray1<'py, i8>,
    start_stones_left: PyReadonlyArray1<'py, u8>,
}

/// The games of a shard, checked against the rules and ready to give samples.
#[pyclass(module = "gomokit._core", frozen)]
struct CheckedGames(Games);

#[pymethods]
impl CheckedGames {
    #[new]
    fn new(py: Python<'_>, setting: Setting, columns: ShardColumns<'_>) -> PyResult<Self> {
        let columns = Columns {
            numbers: columns.game.as_slice()?,
            results: columns.result.as_slice()?,
            moves: columns.moves.lists()?,
            start_stones: [columns.start_black.lists()?, columns.start_white.lists()?],
            start_movers: columns.start_to_move.as_slice()?,
            start_stones_left: columns.start_stones_left.as_slice()?,
            plies: columns.plies.lists()?,
            values: columns.values.as_slice()?,
            actions: columns.policy_actions.lists()?,
            shares: columns.policy_shares.lists()?,
        };
        Ok(Self(py.detach(|| Games::new(setting.rule, setting.size, &columns))?))
    }

    fn __len__(&self) -> usize {
        self.0.samples().len()
    }

    #[getter]
    fn nbytes(&self) -> usize {
        self.0.bytes()
    }

    /// Whether any game starts from other than the empty board.
    #[getter]
    fn has_set_up(&self) -> bool {
        self.0.has_set_up()
    }

    /// An extra of every labelled position. Its "game" is the row in this shard.
    fn extra<'py>(&self, name: &Array<'py>) -> PyResult<Array<'py>> {
        let extra = convert::named("extra", name, &Extra::ALL, Extra::name)?;
        Ok(vector(name.py(), self.0.samples().map(|sample| sample.extra(extra))))
    }

    fn movers<'py>(&self, py: Python<'py>) -> Array<'py> {
        vector(py, self.0.samples().map(|sample| sample.mover().sign()))
    }

    fn outcomes<'py>(&self, py: Python<'py>) -> Array<'py> {
        vector(py, self.0.samples().map(|sample| sample.outcome()))
    }

    /// For each position the moves before it, or else the one played in it, as Arrow's strings: the
    /// offsets and the bytes.
    fn move_texts<'py>(&self, py: Python<'py>, before: bool) -> (Array<'py>, Array<'py>) {
        let size = self.0.setting().1;
        let names: Vec<_> = size.points().map(|point| Move::from(point).name(size)).collect();
        let (mut offsets, mut text) = (vec![0], Vec::<u8>::new());
        for sample in self.0.samples() {
            let (played, to_come) = sample.moves();
            let moves = if before { played } else { &to_come[..to_come.len().min(1)] };
            for one in moves {
                text.extend(one.point().map_or("pass", |point| &names[point.index()]).as_bytes());
                text.push(b' ');
            }
            text.truncate(text.len() - moves.len().min(1));
            offsets.push(text.len() as i64);
        }
        (PyArray1::from_vec(py, offsets).into_any(), PyArray1::from_vec(py, text).into_any())
    }

    fn values<'py>(&self, py: Python<'py>) -> Array<'py> {
        vector(py, self.0.samples().map(|sample| sample.value()))
    }

    fn shape_keys<'py>(&self, py: Python<'py>) -> Array<'py> {
        PyArray1::from_vec(py, py.detach(|| self.0.shape_keys())).into_any()
    }

    fn canonical_keys<'py>(&self, py: Python<'py>) -> Array<'py> {
        PyArray1::from_vec(py, py.detach(|| self.0.canonical_keys())).into_any()
    }
}

/// The fields of a batch. Each column of `picks` is the place of a shard in `shards`, of a labelled
/// position in that shard, and a symmetry.
#[pyfunction]
fn samples<'py>(
    setting: Setting,
    shards: Vec<Bound<'py, CheckedGames>>,
    picks: PyReadonlyArray2<'py, i64>,
    planes: &Array<'py>,
    dtype: PlaneType,
    extras: Vec<Array<'py>>,
) -> PyResult<Vec<Array<'py>>> {
    let (py, Setting { rule, size }) = (planes.py(), setting);
    let planes = convert::planes(rule, Some(planes))?;
    let sample = |pick: ArrayView1<'_, i64>| {
        let games = &shards.get(*pick.get(0)? as usize)?.get().0;
        let sample = games.sample(*pick.get(1)? as usize, Symmetry::new(*pick.get(2)?).ok()?);
        sample.filter(|_| games.setting() == (rule, size))
    };
    let picks = picks.as_array();
    let mut samples = Vec::with_capacity(picks.ncols());
    for pick in picks.columns() {
        samples.push(sample(pick).ok_or_else(|| InvalidInput("there is no such position".into()))?);
    }

    let shape = vec![samples.len(), planes.count(), size.side(), size.side()];
    let large = [
        planes_buffer(py, shape, dtype)?,
        Fresh::<bool>::zeros(py, &[samples.len(), size.area()]).finish(),
        empty::<f32>(py, &[samples.len(), size.area()])?,
    ];
    match dtype {
        PlaneType::Uint8 => write::<u8>(&samples, &planes, size.area(), &large)?,
        PlaneType::Float32 => write::<f32>(&samples, &planes, size.area(), &large)?,
    }
    let mut fields = Vec::from(large);
    fields.push(vector(py, samples.iter().map(Sample::outcome)));
    fields.push(vector(py, samples.iter().map(Sample::value)));
    for name in extras {
        let extra = convert::named("extra", &name, &Extra::ALL, Extra::name)?;
        fields.push(vector(py, samples.iter().map(|sample| sample.extra(extra))));
    }
    Ok(fields)
}

fn write<T: Element + PlaneCell>(
    samples: &[Sample<'_>],
    planes: &Planes,
    area: usize,
    [cells, legal, policy]: &[Array<'_>; 3],
) -> PyResult<()> {
    let (py, count, width) = (cells.py(), samples.len(), planes.count() * area);
    let mut cells = writable::<T>(cells, count * width)?;
    let (mut legal, mut policy) = (writable(legal, count * area)?, writable(policy, count * area)?);
    let rows = Rows {
        planes: rows(&mut cells, count, width),
        legal: rows(&mut legal, count, area),
        policy: rows(&mut policy, count, area),
    };
    py.detach(|| write_samples(samples, planes, rows));
    Ok(())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<CheckedGames>()?;
    module.add_function(wrap_pyfunction!(sparse_labels, module)?)?;
    module.add_function(wrap_pyfunction!(game_arrays, module)?)?;
    module.add_function(wrap_pyfunction!(samples, module)?)
}
