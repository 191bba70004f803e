/* The filter's gradients on the CPU. */
#ifndef HST_FRACDIFF_CPU_GRADIENT_H
#define HST_FRACDIFF_CPU_GRADIENT_H

#include "fracdiff/request.h"

hst_order_work hst_diff_pull_back_on_cpu;

#endif
