/* A C program that replays a proof's counterexamples on the source as it is when the program runs.
 */
#ifndef HURSTLE_CLI_COMMANDS_VERIFY_REPLAY_TEST_H
#define HURSTLE_CLI_COMMANDS_VERIFY_REPLAY_TEST_H

#include <hurstle.h>

hst_status replay_test_write(const char *path, const char *source_path,
                             const hst_verify_options *options, const hst_proof *proof,
                             hst_error *error);

#endif
