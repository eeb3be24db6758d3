//! Bytes into text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use pyo3::exceptions::PyUnicodeError;
use pyo3::prelude::*;

/// An incremental decoder, as in Python's `codecs`, for the encoding that a sample shows.
#[pyclass(module = "gomokit._core")]
struct Decoder(encoding_rs::Decoder);

#[pymethods]
impl Decoder {
    /// `declared` is the file's own label. Programs write UTF-8 and Latin-1 there whatever the text
    /// is, and leave any label in a file that they save as UTF-8.
    #[new]
    #[pyo3(signature = (sample, is_whole, declared = None))]
    fn new(sample: &[u8], is_whole: bool, declared: Option<&[u8]>) -> Self {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(sample, is_whole);
        let detected = detector.guess(None, Utf8Detection::Allow);
        let declared = declared
            .and_then(Encoding::for_label)
            .map(Encoding::output_encoding)
            .filter(|label| ![UTF_8, WINDOWS_1252].contains(label) && detected != UTF_8);
        // A byte-order mark overrules both.
        Self(declared.unwrap_or(detected).new_decoder())
    }

    /// The text of the next bytes. After the `last`, the decoder starts afresh.
    fn decode(&mut self, data: &[u8], last: bool) -> PyResult<String> {
        let room = self.0.max_utf8_buffer_length(data.len());
        let mut text = String::with_capacity(room.expect("the bytes fit in memory"));
        let (_, _, is_malformed) = self.0.decode_to_string(data, &mut text, last);
        let encoding = self.0.encoding();
        if last {
            self.0 = encoding.new_decoder();
        }
        if is_malformed {
            return Err(PyUnicodeError::new_err(format!("not {}", encoding.name())));
        }
        Ok(text)
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Decoder>()
}
