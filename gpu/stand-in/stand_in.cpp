// Two stand-in CUDA devices, for tests. `scripts/stand-in` loads this library in place of libtorch_cuda.so.
//
// It is one translation unit, because libtorch's headers take longer to compile than all of this.
#include "counts.h"
#include "memory.h"
#include "devices.h"
#include "call.h"
#include "graphs.h"
#include "kernels.h"
