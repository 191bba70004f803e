//! Fractional Gaussian noise from Rust, through the shared library:
//!
//!     rustc -O examples/rust/fgn.rs -L build -o fgn && LD_LIBRARY_PATH=build ./fgn [DEVICE]

use std::ffi::{c_char, c_int, c_void, CStr, CString};
use std::ptr::null_mut;

const HST_F32: c_int = 1;

#[repr(C)]
struct Error {
    status: c_int,
    message: [c_char; 4096],
}

#[repr(C)]
struct Array {
    data: *mut c_void,
    offset: i64,
    device: *mut c_void,
    buffer: *mut c_void,
    dtype: c_int,
    rank: i32,
    shape: [i64; 8],
    strides: [i64; 8],
}

#[repr(C)]
struct Parameter {
    name: *const c_char,
    value: f64,
    text: *const c_char,
    array: *const Array,
}

#[repr(C)]
struct Options {
    size: usize,
    model: *const c_char,
    parameters: *const Parameter,
    parameter_count: usize,
    steps: i64,
    horizon: f64,
    dtype: c_int,
}

#[link(name = "hurstle")]
extern "C" {
    fn hst_device_open(name: *const c_char, device: *mut *mut c_void, error: *mut Error) -> c_int;
    fn hst_array_matrix(
        data: *mut c_void,
        device: *mut c_void,
        dtype: c_int,
        rows: i64,
        columns: i64,
    ) -> Array;
    fn hst_simulation_create(
        device: *mut c_void,
        options: *const Options,
        plan: *mut *mut c_void,
        error: *mut Error,
    ) -> c_int;
    fn hst_simulation_run(
        plan: *mut c_void,
        seed: u64,
        first_path: u64,
        out: *const Array,
        stream: *mut c_void,
        error: *mut Error,
    ) -> c_int;
    fn hst_simulation_free(plan: *mut c_void);
}

/// `paths` rows of `steps` values with unit variance.
fn fgn(
    device: &str,
    hurst: f64,
    steps: usize,
    paths: usize,
    seed: u64,
) -> Result<Vec<f32>, String> {
    let name = CString::new(device).map_err(|error| error.to_string())?;
    let parameter = Parameter {
        name: b"hurst\0".as_ptr().cast(),
        value: hurst,
        text: std::ptr::null(),
        array: std::ptr::null(),
    };
    let options = Options {
        size: std::mem::size_of::<Options>(),
        model: b"fgn\0".as_ptr().cast(),
        parameters: &parameter,
        parameter_count: 1,
        steps: steps as i64,
        horizon: steps as f64,
        dtype: HST_F32,
    };
    let mut values = vec![0.0f32; paths * steps];
    let mut error = Error {
        status: 0,
        message: [0; 4096],
    };
    let (mut device, mut plan) = (null_mut(), null_mut());
    // SAFETY: the structs match <hurstle.h>, and with no stream each call is done when it returns.
    unsafe {
        let data = values.as_mut_ptr().cast();
        let out = hst_array_matrix(data, null_mut(), HST_F32, paths as i64, steps as i64);
        let done = hst_device_open(name.as_ptr(), &mut device, &mut error) == 0
            && hst_simulation_create(device, &options, &mut plan, &mut error) == 0
            && hst_simulation_run(plan, seed, 0, &out, null_mut(), &mut error) == 0;
        hst_simulation_free(plan);
        if !done {
            return Err(CStr::from_ptr(error.message.as_ptr())
                .to_string_lossy()
                .into_owned());
        }
    }
    Ok(values)
}

fn main() -> Result<(), String> {
    let (hurst, steps, paths) = (0.7, 1024, 4096);
    let device = std::env::args().nth(1).unwrap_or_else(|| "auto".into());
    let values = fgn(&device, hurst, steps, paths, 1)?;
    let products = values.chunks(steps).flat_map(|path| path.windows(2));
    let sum: f64 = products.map(|pair| f64::from(pair[0] * pair[1])).sum();
    let measured = sum / (paths * (steps - 1)) as f64;
    let theory = 2f64.powf(2.0 * hurst - 1.0) - 1.0;
    println!("lag-1 correlation {measured:.2}, in theory {theory:.2}");
    Ok(())
}
