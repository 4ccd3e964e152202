/* Keeps the files of an endpoint under one folder, wherever links lead. The option `.within` names
 * that folder, and `.not_within` one that is kept out even so. Both are from the root, with no
 * links. An endpoint without them is free. */
#pragma once

#include "core/options.h"

/* Fails if the path leads elsewhere, or would once it is made. */
API Status confinement_check(const Options *options, const char *path, Error *error);
/* Adds those two options to `to`, if `from` has them. */
void confinement_copy(const Options *from, Options *to);
