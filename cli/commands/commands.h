/* The commands. Each takes the words after its name, which end in NULL. */
#ifndef HURSTLE_CLI_COMMANDS_COMMANDS_H
#define HURSTLE_CLI_COMMANDS_COMMANDS_H

#include <hurstle.h>

hst_status command_simulate(char **argv, hst_error *error);
hst_status command_diff(char **argv, hst_error *error);
hst_status command_estimate(char **argv, hst_error *error);
hst_status command_unitroot(char **argv, hst_error *error);
hst_status command_compile(char **argv, hst_error *error);
hst_status command_verify(char **argv, hst_error *error);
hst_status command_run(char **argv, hst_error *error);
hst_status command_models(char **argv, hst_error *error);
hst_status command_devices(char **argv, hst_error *error);
hst_status command_cache(char **argv, hst_error *error);

#endif
