//! What a step returns, in Gymnasium's form.

use numpy::Element;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::grid::floats::PlaneCell;
use crate::play::env::{Change, Environment, Episode, Report};
use crate::python::arrays::{PlaneType, Recycler};
use crate::python::convert::Array;
use crate::runtime::Workers;

/// Enough for a loop that holds this step's and the previous step's results.
const KEPT_RESULTS: usize = 3;

/// The observation, reward, terminated, truncated and info.
pub type Step<'py> = Bound<'py, PyTuple>;

/// The form of the results, and the memory for them.
pub struct Output {
    pub is_batch: bool,
    pub dtype: PlaneType,
    pub as_dict: bool,
    pub threads: usize,
    /// Whether any opponent has been a pool.
    pub has_pools: bool,
    /// Makes entries of the info from each game's illegal move, if it had one.
    pub describe_forfeits: Py<PyAny>,
    pub arrays: Arrays,
}

#[derive(Default)]
pub struct Arrays {
    planes: Recycler,
    masks: Recycler,
    movers: Recycler,
    rewards: Recycler,
    members: Recycler,
    /// Terminated, truncated, and which games have a mask, a mover and a member.
    flags: [Recycler; 5],
}

impl Default for Recycler {
    fn default() -> Self {
        Self::new(KEPT_RESULTS, true)
    }
}

impl Arrays {
    /// Without `copy`, each step overwrites the planes and masks of the one before.
    pub fn new(copy: bool) -> Self {
        let [planes, masks] = [0; 2].map(|_| Recycler::new(KEPT_RESULTS, copy));
        Self { planes, masks, ..Self::default() }
    }
}

impl Output {
    /// Does `change` and reports on the games.
    pub fn advance<'py>(
        &mut self,
        py: Python<'py>,
        env: &mut Environment,
        call: u64,
        change: Change<'_>,
    ) -> PyResult<Step<'py>> {
        match (self.dtype, self.is_batch) {
            (PlaneType::Uint8, true) => self.advance_batch::<u8>(py, env, call, change),
            (PlaneType::Float32, true) => self.advance_batch::<f32>(py, env, call, change),
            (PlaneType::Uint8, false) => self.advance_one::<u8>(py, env, call, change),
            (PlaneType::Float32, false) => self.advance_one::<f32>(py, env, call, change),
        }
    }

    fn advance_one<'py, T: Element + PlaneCell>(
        &mut self,
        py: Python<'py>,
        env: &mut Environment,
        call: u64,
        change: Change<'_>,
    ) -> PyResult<Step<'py>> {
        let mut planes = self.arrays.planes.take::<T>(py, &env.options.shape())?;
        let mut mask = self.arrays.masks.take(py, &[env.options.setting.size.area()])?;
        let (mut mover, mut reward, mut terminated, mut truncated) = ([0], [0.0], [false], [false]);
        let report = Report {
            planes: planes.one_row(),
            masks: mask.one_row(),
            movers: &mut mover,
            rewards: &mut reward,
            terminated: &mut terminated,
            truncated: &mut truncated,
        };
        let is_forfeited = env.advance(call, change, report, &Workers::ALONE);
        let (observation, info) =
            self.observed(env, planes.finish(), mask.finish(), is_forfeited)?;
        info.set_item(intern!(py, "to_move"), mover[0])?;
        if let Some(member) = env.games[0].member() {
            info.set_item(intern!(py, "opponent"), member)?;
        }
        (observation, reward[0], terminated[0], truncated[0], info).into_pyobject(py)
    }

    fn advance_batch<'py, T: Element + PlaneCell>(
        &mut self,
        py: Python<'py>,
        env: &mut Environment,
        call: u64,
        change: Change<'_>,
    ) -> PyResult<Step<'py>> {
        let (count, [channels, side, _]) = (env.games.len(), env.options.shape());
        let Arrays { planes, masks, movers, rewards, flags: [terminated, truncated, ..], .. } =
            &mut self.arrays;
        let mut planes = planes.take::<T>(py, &[count, channels, side, side])?;
        let mut masks = masks.take::<i8>(py, &[count, side * side])?;
        let (mut movers, mut rewards) = (movers.take(py, &[count])?, rewards.take(py, &[count])?);
        let mut terminated = terminated.take(py, &[count])?;
        let mut truncated = truncated.take(py, &[count])?;
        let report = Report {
            planes: planes.rows(count),
            masks: masks.rows(count),
            movers: movers.cells(),
            rewards: rewards.cells(),
            terminated: terminated.cells(),
            truncated: truncated.cells(),
        };
        let nanos =
            env.options.step_nanos() + env.options.planes.nanos::<T>(env.options.setting.size);
        let workers = Workers::new(Some(self.threads), count, nanos);
        let any_forfeit = py.detach(|| env.advance(call, change, report, &workers));
        let (observations, info) =
            self.observed(env, planes.finish(), masks.finish(), any_forfeit)?;
        info.set_item(intern!(py, "to_move"), movers.finish())?;
        // Beside each key, Gymnasium's `_key` says which games have it.
        let keys = [intern!(py, "_action_mask"), intern!(py, "_to_move")];
        for (key, flags) in keys.into_iter().zip(&mut self.arrays.flags[2..]) {
            let mut all = flags.take(py, &[count])?;
            all.cells().fill(true);
            info.set_item(key, all.finish())?;
        }
        if self.has_pools {
            self.add_members(&env.games, &info)?;
        }
        (observations, rewards.finish(), terminated.finish(), truncated.finish(), info)
            .into_pyobject(py)
    }

    /// The observation, and the start of the info.
    fn observed<'py>(
        &self,
        env: &Environment,
        planes: Array<'py>,
        masks: Array<'py>,
        any_forfeit: bool,
    ) -> PyResult<(Array<'py>, Bound<'py, PyDict>)> {
        let (py, info) = (planes.py(), PyDict::new(planes.py()));
        info.set_item(intern!(py, "action_mask"), &masks)?;
        if any_forfeit {
            let reason = |game: &Episode| game.illegal_move().map(|reason| reason.to_string());
            let reasons: Vec<_> = env.games.iter().map(reason).collect();
            info.update(self.describe_forfeits.bind(py).call1((reasons,))?.cast()?)?;
        }
        if !self.as_dict {
            return Ok((planes, info));
        }
        let observation = PyDict::new(py);
        observation.set_item(intern!(py, "observation"), planes)?;
        observation.set_item(intern!(py, "action_mask"), masks)?;
        Ok((observation.into_any(), info))
    }

    fn add_members(&mut self, games: &[Episode], info: &Bound<'_, PyDict>) -> PyResult<()> {
        let mut members = self.arrays.members.take::<i64>(info.py(), &[games.len()])?;
        let mut have_one = self.arrays.flags[4].take(info.py(), &[games.len()])?;
        for ((game, member), has_one) in games.iter().zip(members.cells()).zip(have_one.cells()) {
            *member = game.member().map_or(-1, |index| index as i64);
            *has_one = *member >= 0;
        }
        if have_one.cells().contains(&true) {
            info.set_item(intern!(info.py(), "opponent"), members.finish())?;
            info.set_item(intern!(info.py(), "_opponent"), have_one.finish())?;
        }
        Ok(())
    }
}
