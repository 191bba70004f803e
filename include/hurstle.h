/* hurstle: rough and long-memory time series. This header brings in the whole public API. */
#ifndef HURSTLE_H
#define HURSTLE_H

#include <hurstle/array.h>
#include <hurstle/buffer.h>
#include <hurstle/cache.h>
#include <hurstle/device.h>
#include <hurstle/diff.h>
#include <hurstle/estimate.h>
#include <hurstle/module.h>
#include <hurstle/order.h>
#include <hurstle/pipeline.h>
#include <hurstle/program.h>
#include <hurstle/simulate.h>
#include <hurstle/status.h>
#include <hurstle/stream.h>
#include <hurstle/unitroot.h>
#include <hurstle/verify.h>

#endif
