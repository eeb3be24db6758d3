//! Bytes into text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The text of `data`, in the encoding that its byte-order mark or else chardetng names.
#[pyfunction]
fn decode(data: &[u8]) -> PyResult<String> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(data, true);
    match detector.guess(None, Utf8Detection::Allow).decode(data) {
        (text, _, false) => Ok(text.into_owned()),
        (_, encoding, true) => Err(PyValueError::new_err(format!("not {}", encoding.name()))),
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(decode, module)?)
}
