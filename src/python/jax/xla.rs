//! As much of XLA's foreign function interface as one handler on the CPU needs.
//!
//! The layouts are those of `xla/ffi/api/c_api.h`, which jaxlib ships. Within a major version XLA
//! only adds fields at the end of a struct, and each struct begins with its own size. So only the
//! leading fields are declared here, and a struct is read only if it is at least that large.

use std::ffi::{CString, c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

use crate::runtime::InvalidInput;

const MAJOR_VERSION: c_int = 0;
/// The minor version of jaxlib 0.6 to 0.8.0, which pass no `Api` when they ask for metadata.
const UNSTATED_MINOR_VERSION: c_int = 1;
const METADATA_EXTENSION: c_int = 1;
const EXECUTE_STAGE: c_int = 3;
const BUFFER: c_int = 1;
const STRING_ATTRIBUTE: c_int = 4;
const INVALID_ARGUMENT: c_int = 3;

pub type Error = c_void;

#[repr(C)]
struct Header {
    size: usize,
    extension: *const Extension,
}

#[repr(C)]
pub struct CallFrame {
    header: Header,
    api: *const Api,
    context: *const c_void,
    stage: c_int,
    inputs: Buffers,
    outputs: Buffers,
    attributes: Attributes,
}

#[repr(C)]
struct Api {
    header: Header,
    version: Version,
    internal: *const c_void,
    create_error: unsafe extern "C" fn(*const ErrorArguments) -> *mut Error,
}

#[repr(C)]
struct Version {
    header: Header,
    major: c_int,
    minor: c_int,
}

#[repr(C)]
struct ErrorArguments {
    header: Header,
    message: *const c_char,
    code: c_int,
}

#[repr(C)]
struct Extension {
    size: usize,
    kind: c_int,
    next: *const Extension,
}

#[repr(C)]
struct MetadataExtension {
    base: Extension,
    metadata: *mut Metadata,
}

/// XLA zeroes the later fields, which then say that the handler has no traits and no state.
#[repr(C)]
struct Metadata {
    size: usize,
    version: Version,
}

#[repr(C)]
struct Buffers {
    header: Header,
    count: i64,
    kinds: *const c_int,
    buffers: *const *const Buffer,
}

#[repr(C)]
struct Buffer {
    header: Header,
    dtype: c_int,
    data: *mut c_void,
    rank: i64,
    dims: *const i64,
}

#[repr(C)]
struct Attributes {
    header: Header,
    count: i64,
    kinds: *const c_int,
    names: *const *const Text,
    values: *const *const Text,
}

#[repr(C)]
struct Text {
    bytes: *const u8,
    len: usize,
}

/// An integer type, for which any bytes are a value, with XLA's number for it.
pub trait Element {
    const DTYPE: c_int;
}

/// XLA's booleans.
impl Element for u8 {
    const DTYPE: c_int = 1;
}

impl Element for i8 {
    const DTYPE: c_int = 2;
}

impl Element for i16 {
    const DTYPE: c_int = 3;
}

impl Element for i32 {
    const DTYPE: c_int = 4;
}

/// One call's buffers, each handed out once and in order. Only [`serve`] makes one, so the frame
/// and all that it points to are valid.
pub struct Call<'a> {
    frame: &'a CallFrame,
    inputs_taken: usize,
    outputs_taken: usize,
}

impl<'a> Call<'a> {
    pub fn input<T: Element>(&mut self) -> Result<&'a [T], InvalidInput> {
        // SAFETY: nothing writes to an input during the call.
        Ok(unsafe { &*next(&self.frame.inputs, &mut self.inputs_taken)? })
    }

    pub fn output<T: Element>(&mut self) -> Result<&'a mut [T], InvalidInput> {
        // SAFETY: an output overlaps no other buffer, and is not handed out again.
        Ok(unsafe { &mut *next(&self.frame.outputs, &mut self.outputs_taken)? })
    }

    pub fn only_attribute(&self) -> Result<&'a str, InvalidInput> {
        let Attributes { count, kinds, values, .. } = self.frame.attributes;
        // SAFETY: both lists have `count` entries, and a string's value is a `Text`.
        let bytes = unsafe {
            expect(count == 1 && *kinds == STRING_ATTRIBUTE, "one string attribute")?;
            let Text { bytes, len } = **values;
            slice::from_raw_parts(bytes, len)
        };
        str::from_utf8(bytes).map_err(|error| InvalidInput(error.to_string()))
    }
}

/// Answers XLA's question about the handler, or runs `work`. Returns null, or an error that JAX
/// raises.
///
/// # Safety
///
/// `frame` must be what XLA passed to a handler, for a call in which no output aliases an input.
pub unsafe fn serve(
    frame: *const CallFrame,
    work: fn(Call<'_>) -> Result<(), InvalidInput>,
) -> *mut Error {
    // SAFETY: the way to make an error is what every version must keep, to be able to refuse any.
    let api = unsafe { (*frame).api.as_ref() };
    // SAFETY: as for this function.
    let answer = AssertUnwindSafe(|| unsafe { answer(frame, api, work) });
    let reason = match catch_unwind(answer) {
        Ok(Ok(())) => return ptr::null_mut(),
        Ok(Err(error)) => error.0,
        Err(_) => "the step panicked".into(),
    };
    // Without a way to make an error, the metadata stays zeroed, and XLA refuses the handler.
    let Some(api) = api else { return ptr::null_mut() };
    let message = CString::new(format!("gomokit: {reason}")).unwrap_or_default();
    let header = Header { size: size_of::<ErrorArguments>(), extension: ptr::null() };
    let arguments = ErrorArguments { header, message: message.as_ptr(), code: INVALID_ARGUMENT };
    // SAFETY: XLA copies the message.
    unsafe { (api.create_error)(&arguments) }
}

/// # Safety
///
/// As for [`serve`].
unsafe fn answer(
    frame: *const CallFrame,
    api: Option<&Api>,
    work: fn(Call<'_>) -> Result<(), InvalidInput>,
) -> Result<(), InvalidInput> {
    let (major, minor) = api.map_or((MAJOR_VERSION, UNSTATED_MINOR_VERSION), |api| {
        (api.version.major, api.version.minor)
    });
    expect(major == MAJOR_VERSION, "version 0 of XLA's interface; try a newer gomokit")?;
    // SAFETY: these are XLA's structs, and an extension's kind says which struct it begins.
    unsafe {
        let frame = checked(frame)?;
        let extension = frame.header.extension;
        if !extension.is_null() && checked(extension)?.kind == METADATA_EXTENSION {
            let metadata = checked(extension.cast::<MetadataExtension>())?.metadata;
            checked(metadata)?;
            // Any minor version will do, as the sizes are checked.
            let header = Header { size: size_of::<Version>(), extension: ptr::null() };
            (*metadata).version = Version { header, major, minor };
            return Ok(());
        }
        // These lie inside the frame, so one that had grown would have moved the others.
        let sizes = [frame.inputs.header.size, frame.outputs.header.size];
        expect(sizes == [size_of::<Buffers>(); 2], "the known layout of XLA's call frame")?;
        expect(frame.stage == EXECUTE_STAGE, "to be called only to execute")?;
        work(Call { frame, inputs_taken: 0, outputs_taken: 0 })
    }
}

/// # Safety
///
/// `pointer` must be to one of XLA's structs that begin with their size.
unsafe fn checked<'a, T>(pointer: *const T) -> Result<&'a T, InvalidInput> {
    // SAFETY: the size is read first, and then no more than that.
    unsafe {
        expect(*pointer.cast::<usize>() >= size_of::<T>(), "a newer jaxlib")?;
        Ok(&*pointer)
    }
}

/// The elements of the buffer after the `taken` first.
///
/// # Safety
///
/// `list` must be part of a valid frame.
unsafe fn next<T: Element>(list: &Buffers, taken: &mut usize) -> Result<*mut [T], InvalidInput> {
    let index = std::mem::replace(taken, *taken + 1);
    // SAFETY: both lists have `count` entries, and `dims` has `rank`.
    let (buffer, len) = unsafe {
        expect((index as i64) < list.count && *list.kinds.add(index) == BUFFER, "more arrays")?;
        let buffer = checked(*list.buffers.add(index))?;
        (buffer, (0..buffer.rank as usize).map(|axis| *buffer.dims.add(axis) as usize).product())
    };
    // An empty array may have no address, which a slice must.
    let data = if len == 0 { ptr::dangling_mut() } else { buffer.data.cast::<T>() };
    expect(buffer.dtype == T::DTYPE && data.is_aligned(), "an array of another dtype")?;
    Ok(ptr::slice_from_raw_parts_mut(data, len))
}

fn expect(holds: bool, what: &str) -> Result<(), InvalidInput> {
    if holds { Ok(()) } else { Err(InvalidInput(format!("the native step expected {what}"))) }
}
