/* A gate holds a stream back, so that a test sees queued work without racing it. One is shut at a
 * time. It gives way after half a minute, so a call that wrongly waits for it fails and does not
 * hang. */
#ifndef HST_TESTS_GATE_H
#define HST_TESTS_GATE_H

#include <hurstle.h>

void gate_shut(hst_stream *stream);

/* Asserts that it had not given way. */
void gate_open(void);

/* Opens it from another thread in a moment, for a call that should wait. gate_open follows. */
void gate_open_soon(void);

#endif
