/* hurstle: rough and long-memory time series. This header brings in the whole public API; a Stage C
 * file includes <hurstle/stage.h> instead. Unless a call's own comment says otherwise:
 *
 * - It blocks. One that takes a stream is queued on it, and with NULL is done when it returns.
 * - It is thread-safe, except that nothing may be freed while another thread uses it.
 * - Its arguments stay the caller's, and only the memory of queued work has to outlast the call.
 * - What `create`, `build` or `load` gives is the caller's to free. Text is the library's.
 *
 * A program that is built against one release runs with any later one of the same soname:
 *
 * - A struct that begins with `size` gains members at its end, and zero is each option's default.
 *   Set `size` to its sizeof and start from all zeros, as an initialiser does.
 * - A struct that the library hands out by pointer gains members at its end.
 * - A result that fills the caller's array keeps its size, and gains members out of `reserved`.
 * - Other structs are plain values, and never change.
 * - An enumeration keeps its values, and may gain more. */
#ifndef HURSTLE_H
#define HURSTLE_H

#include <hurstle/array.h>
#include <hurstle/buffer.h>
#include <hurstle/cache.h>
#include <hurstle/device.h>
#include <hurstle/diff.h>
#include <hurstle/estimate.h>
#include <hurstle/file.h>
#include <hurstle/fit.h>
#include <hurstle/gradient.h>
#include <hurstle/module.h>
#include <hurstle/order.h>
#include <hurstle/pipeline.h>
#include <hurstle/program.h>
#include <hurstle/report.h>
#include <hurstle/simulate.h>
#include <hurstle/status.h>
#include <hurstle/stream.h>
#include <hurstle/table.h>
#include <hurstle/unitroot.h>
#include <hurstle/verify.h>

#endif
