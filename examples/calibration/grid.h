/* The sizes that the program and its stages share. */
#ifndef CALIBRATION_GRID_H
#define CALIBRATION_GRID_H

enum { STRIKES = 11, PATHS_PER_DRAW = 1 << 15 };

#endif
