//! The stateless step for `gomokit.jax`: on NumPy arrays, and as a handler that XLA calls itself.

mod xla;

use std::cell::RefCell;
use std::ptr::NonNull;

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyTuple};

use super::signals::check_memory;
use crate::play::env::stateless::{After, Before, RECENT, Stepper};
use crate::runtime::InvalidInput;

/// Takes the flat arrays of [`Before`], and returns those of [`After`].
#[pyfunction]
fn step_arrays<'py>(
    py: Python<'py>,
    setting: &str,
    grids: PyReadonlyArray1<'py, i8>,
    turns: PyReadonlyArray1<'py, i8>,
    recent: PyReadonlyArray1<'py, i16>,
    actions: PyReadonlyArray1<'py, i32>,
) -> PyResult<Bound<'py, PyTuple>> {
    let stepper: Stepper = setting.parse()?;
    let before = Before {
        grids: grids.as_slice()?,
        turns: turns.as_slice()?,
        recent: recent.as_slice()?,
        actions: actions.as_slice()?,
    };
    let lengths = stepper.widths().map(|width| width * before.actions.len());
    check_memory(lengths.iter().sum())?;
    let [mut grids, mut turns, mut outcomes] = [0, 1, 5].map(|array| vec![0; lengths[array]]);
    let [mut observations, mut masks] = [3, 4].map(|array| vec![0; lengths[array]]);
    let mut recent = vec![0; lengths[2]];
    let after = After {
        grids: &mut grids,
        turns: &mut turns,
        recent: &mut recent,
        observations: &mut observations,
        masks: &mut masks,
        outcomes: &mut outcomes,
    };
    py.detach(|| stepper.step(&before, after))?;
    let (grids, turns) = (grids.into_pyarray(py), turns.into_pyarray(py));
    let (recent, observations) = (recent.into_pyarray(py), observations.into_pyarray(py));
    (grids, turns, recent, observations, masks.into_pyarray(py), outcomes.into_pyarray(py))
        .into_pyobject(py)
}

/// What `jax.ffi.register_ffi_target` takes.
#[pyfunction]
fn xla_step(py: Python<'_>) -> PyResult<Bound<'_, PyCapsule>> {
    let handler = NonNull::new(handler as *mut _).expect("a function has an address");
    // SAFETY: a function stays valid while the library is loaded, and Python never unloads it.
    unsafe { PyCapsule::new_with_pointer(py, handler, c"xla._CUSTOM_CALL_TARGET") }
}

/// # Safety
///
/// Only XLA may call this.
unsafe extern "C" fn handler(frame: *const xla::CallFrame) -> *mut xla::Error {
    // SAFETY: the frame is XLA's, and `gomokit.jax` asks for no output to alias an input.
    unsafe { xla::serve(frame, step_in_xla) }
}

fn step_in_xla(mut call: xla::Call<'_>) -> Result<(), InvalidInput> {
    thread_local! {
        /// The setting travels as text, so that a compiled program means the same in any process.
        /// Reading it takes longer than stepping a few games.
        static LAST: RefCell<Option<(String, Stepper)>> = const { RefCell::new(None) };
    }
    let before = Before {
        grids: call.input()?,
        turns: call.input()?,
        recent: call.input()?,
        actions: call.input()?,
    };
    let after = After {
        grids: call.output()?,
        turns: call.output()?,
        recent: call.output()?,
        observations: call.output()?,
        masks: call.output()?,
        outcomes: call.output()?,
    };
    let setting = call.only_attribute()?;
    LAST.with_borrow_mut(|last| {
        let known = match last.take() {
            Some(known) if known.0 == setting => known,
            _ => (setting.to_owned(), setting.parse()?),
        };
        last.insert(known).1.step(&before, after)
    })
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("RECENT_MOVES", RECENT)?;
    module.add_function(wrap_pyfunction!(step_arrays, module)?)?;
    module.add_function(wrap_pyfunction!(xla_step, module)?)
}
