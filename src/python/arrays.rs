//! Making numpy arrays, and getting at their memory.

use std::ops::RangeInclusive;
use std::sync::Mutex;

use ndarray::{ArrayViewMut1, ArrayViewMut2, Axis};
use numpy::npyffi::{NPY_ARRAY_CARRAY, NPY_ARRAY_OWNDATA};
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArrayDescr, PyArrayDyn, PyReadwriteArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;

use super::convert::wrong_type;

/// The element types that planes come in.
#[derive(Clone, Copy)]
pub enum PlaneType {
    Uint8,
    Float32,
}

impl FromPyObject<'_, '_> for PlaneType {
    type Error = PyErr;

    fn extract(dtype: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let py = dtype.py();
        match PyArrayDescr::new(py, dtype) {
            Ok(descr) if descr.is_equiv_to(&u8::get_dtype(py)) => Ok(Self::Uint8),
            Ok(descr) if descr.is_equiv_to(&f32::get_dtype(py)) => Ok(Self::Float32),
            Ok(descr) => {
                Err(PyValueError::new_err(format!("planes are uint8 or float32, not {descr}")))
            }
            Err(_) => Err(wrong_type("the dtype uint8 or float32", &dtype)),
        }
    }
}

/// An array in C order that only this can write to or read, until it is finished.
pub struct Fresh<'py, T: Element> {
    array: Bound<'py, PyArrayDyn<T>>,
    /// Needed only if others refer to the array: it costs as much as writing a board's planes.
    _borrow: Option<PyReadwriteArrayDyn<'py, T>>,
}

impl<'py, T: Element> Fresh<'py, T> {
    pub fn zeros(py: Python<'py>, shape: &[usize]) -> Self {
        Self { array: PyArrayDyn::zeros(py, shape, false), _borrow: None }
    }

    pub fn cells(&mut self) -> &mut [T] {
        // SAFETY: either the array is borrowed, or no other reference to it can be used meanwhile.
        unsafe { self.array.as_slice_mut() }.expect("the array is in order")
    }

    /// The cells as `count` rows.
    pub fn rows(&mut self, count: usize) -> ArrayViewMut2<'_, T> {
        let cells = self.cells();
        ArrayViewMut2::from_shape((count, cells.len() / count), cells).expect("the rows are even")
    }

    /// As `rows(1)`, without the division and the checks.
    #[inline]
    pub fn one_row(&mut self) -> ArrayViewMut2<'_, T> {
        ArrayViewMut1::from(self.cells()).insert_axis(Axis(0))
    }

    pub fn finish(self) -> Bound<'py, PyAny> {
        self.array.into_any()
    }
}

/// A new array, written by `fill`.
pub fn filled<'py, T: Element>(
    py: Python<'py>,
    shape: &[usize],
    fill: impl FnOnce(&mut [T]),
) -> Bound<'py, PyAny> {
    let mut array = Fresh::zeros(py, shape);
    fill(array.cells());
    array.finish()
}

/// A new array with arbitrary contents. Numpy raises `MemoryError` if it is too large.
pub fn empty<'py, T: Element>(py: Python<'py>, shape: &[usize]) -> PyResult<Bound<'py, PyAny>> {
    py.import(intern!(py, "numpy"))?.call_method1(intern!(py, "empty"), (shape, T::get_dtype(py)))
}

/// A copy of `value`, if it is exactly a numpy vector of `len` elements of `T`. For a few, copying is
/// quicker than borrowing.
pub fn copied<T: Element>(value: &Bound<'_, PyAny>, len: usize) -> Option<Vec<T>> {
    // A subclass may mean more than its cells, as a masked array does.
    let array = value.cast_exact::<PyArray1<T>>().ok()?;
    (array.is_c_contiguous() && array.is_aligned() && array.len() == len)
        .then(|| array.to_vec().ok())?
}

/// Borrows an array whose memory is `len` elements in index order. A raw slice of any other
/// layout would be silently transposed.
pub fn writable<'py, T: Element>(
    array: &Bound<'py, PyAny>,
    len: usize,
) -> PyResult<PyReadwriteArrayDyn<'py, T>> {
    let array = array.cast::<PyArrayDyn<T>>()?;
    if !(array.is_c_contiguous() && array.is_aligned() && array.len() == len) {
        return Err(PyValueError::new_err(format!(
            "expected an aligned C-order array of {len} cells"
        )));
    }
    Ok(array.try_readwrite()?)
}

/// An array from [`writable`] as `count` rows of `width` cells.
pub fn rows<'a, T: Element>(
    array: &'a mut PyReadwriteArrayDyn<'_, T>,
    count: usize,
    width: usize,
) -> ArrayViewMut2<'a, T> {
    let cells = array.as_slice_mut().expect("the array is in order");
    ArrayViewMut2::from_shape((count, width), cells).expect("the array has so many cells")
}

/// Whether `array` may be written to, and nobody can see it but the holder of this reference.
fn is_free<T: Element>(array: &Bound<'_, PyArrayDyn<T>>) -> bool {
    // SAFETY: the pointers are to a live array, and the module makes Python keep the GIL. Views and
    // buffer exports hold a reference too.
    let (references, fields) =
        unsafe { (pyo3::ffi::Py_REFCNT(array.as_ptr()), &(*array.as_array_ptr()).fields) };
    let wanted = NPY_ARRAY_CARRAY | NPY_ARRAY_OWNDATA;
    references == 1 && fields.weakreflist.is_null() && fields.flags & wanted == wanted
}

/// Hands out arrays, taking back those that the caller has dropped. Making a small array takes
/// longer than filling it, and the fresh pages of a large one are many times slower to write.
pub struct Recycler {
    /// Whether an array that the caller still holds is left alone.
    spare_held: bool,
    kept: usize,
    recent: Vec<Py<PyAny>>,
}

impl Recycler {
    /// Remembers the last `kept` arrays that it made.
    pub const fn new(kept: usize, spare_held: bool) -> Self {
        Self { spare_held, kept, recent: Vec::new() }
    }

    /// An array with arbitrary contents.
    pub fn take<'py, T: Element>(
        &mut self,
        py: Python<'py>,
        shape: &[usize],
    ) -> PyResult<Fresh<'py, T>> {
        // Below this, running out of memory is no concern, and the direct call is quicker.
        const SMALL: usize = 1 << 14;
        let len = shape.iter().fold(1, |len: usize, &side| len.saturating_mul(side));
        for array in &self.recent {
            // The caller may have changed its dtype, shape or flags in place.
            let Ok(array) = array.bind(py).cast::<PyArrayDyn<T>>() else { continue };
            if self.spare_held && is_free(array) && array.shape() == shape {
                return Ok(Fresh { array: array.clone(), _borrow: None });
            }
            if !self.spare_held
                && array.shape() == shape
                && let Ok(borrow) = writable::<T>(array, len)
            {
                return Ok(Fresh { array: array.clone(), _borrow: Some(borrow) });
            }
        }
        let fresh = match len < SMALL {
            true => Fresh::zeros(py, shape),
            false => Fresh { array: empty::<T>(py, shape)?.cast_into()?, _borrow: None },
        };
        self.recent.truncate(self.kept - 1);
        self.recent.insert(0, fresh.array.clone().into_any().unbind());
        Ok(fresh)
    }
}

/// An array for planes, with arbitrary contents.
#[pyfunction]
pub fn planes_buffer(
    py: Python<'_>,
    shape: Vec<usize>,
    dtype: PlaneType,
) -> PyResult<Bound<'_, PyAny>> {
    match dtype {
        PlaneType::Uint8 => buffer::<u8>(py, &shape),
        PlaneType::Float32 => buffer::<f32>(py, &shape),
    }
}

fn buffer<'py, T: Element>(py: Python<'py>, shape: &[usize]) -> PyResult<Bound<'py, PyAny>> {
    // The allocator reuses smaller blocks by itself, and larger ones are too much to hold on to.
    const RECYCLED_BYTES: RangeInclusive<usize> = 4 << 20..=128 << 20;
    static RECYCLER: Mutex<Recycler> = Mutex::new(Recycler::new(2, true));
    let bytes = shape.iter().fold(size_of::<T>(), |bytes, &len| bytes.saturating_mul(len));
    match RECYCLER.try_lock() {
        Ok(mut recycler) if RECYCLED_BYTES.contains(&bytes) => {
            Ok(recycler.take::<T>(py, shape)?.finish())
        }
        _ => empty::<T>(py, shape),
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(planes_buffer, module)?)
}
