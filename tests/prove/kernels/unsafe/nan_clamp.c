/* A NaN passes both tests. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void nan_clamp(int n, const float x[n], uint8_t y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[i] = (uint8_t)(x[i] < 0 ? 0 : x[i] > 255 ? 255 : x[i]); /* fails: conversion */
}
