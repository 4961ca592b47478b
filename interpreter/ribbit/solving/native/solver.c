#include "solver.h"

#include "components.h"
#include "chain.h"
#include "matrices.h"
#include "intervals.h"
