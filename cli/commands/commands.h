/* The commands. Each takes the words after its name, which end in NULL. */
#ifndef HURSTLE_CLI_COMMANDS_COMMANDS_H
#define HURSTLE_CLI_COMMANDS_COMMANDS_H

#include <hurstle.h>

hst_status command_simulate(char **words, hst_error *error);
hst_status command_diff(char **words, hst_error *error);
hst_status command_estimate(char **words, hst_error *error);
hst_status command_unitroot(char **words, hst_error *error);
hst_status command_compile(char **words, hst_error *error);
hst_status command_verify(char **words, hst_error *error);
hst_status command_run(char **words, hst_error *error);
hst_status command_models(char **words, hst_error *error);
hst_status command_devices(char **words, hst_error *error);
hst_status command_cache(char **words, hst_error *error);

#endif
