/* What follows a user's emitted step on a GPU: the model `own`, and the driver. */
#include "simulate/own/gpu_prelude.clh"

#include "simulate/stepped/portable/step.h"

#include "simulate/own/model.clh"

#include "simulate/stepped/stepper.clh"
