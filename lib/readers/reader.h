/* What the file loader needs of a reader, beyond the public functions. */
#pragma once

#include "schema.h"

const LkSchema *lk_reader_schema(const LkReader *reader);
