#include "frame.h"

enum { series = 2, length = 400 };
double prices[series][length];
double features[series][length];

int main(void)
{
    open_device();
    prices[1][length - 2] = 1;
#include EXAMPLE
    const bool differenced = fabs(features[1][length - 1] + 0.4) < 1e-12;
    CHECK(differenced);
}
