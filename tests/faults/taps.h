/* Kept apart from stages.c so that the front end has a file to include. */
#pragma once

typedef double number;
enum { FIRST, SECOND };
static const number taps[] = {0.25, 7.5e-1};
