/* Scratch files, for data that cannot be held in memory. */
#ifndef HURSTLE_CLI_IO_SCRATCH_H
#define HURSTLE_CLI_IO_SCRATCH_H

/* $TMPDIR, or else a folder that is usually on a disk rather than in memory. */
const char *scratch_folder(void);

/* Opens a file in that folder that has no name, and so goes when it is closed. Gives 0 or an errno
 * value. */
int scratch_open(int *descriptor);

#endif
