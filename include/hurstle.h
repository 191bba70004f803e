/* hurstle: rough and long-memory time series. This header brings in the whole public API. */
#ifndef HURSTLE_H
#define HURSTLE_H

#include <hurstle/array.h>
#include <hurstle/diff.h>
#include <hurstle/simulate.h>
#include <hurstle/status.h>

#endif
