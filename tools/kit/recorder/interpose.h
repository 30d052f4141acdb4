// Fortran bindings call PMPI_X directly in Open MPI, and partly in MPICH. So the recorder defines both MPI_X and
// PMPI_X, which serves C, mpif.h, `use mpi` and `use mpi_f08` alike, and finds the library's own PMPI_X at run time.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/// A call in progress. One that the library makes within another is not recorded.
typedef struct {
  const char* name;
  bool is_recorded;
  int64_t start_ns; // 0 if it is not timed
} Call;

void* find_in_library(const char* name);

Call begin_call(const char* name);
/// Whether to describe the call. If so, `finish_call` must follow the description.
bool end_call(const Call* call, int result);
void finish_call(void);

/// Stands for the call being described, which a trace cannot represent.
void write_unsupported(void);

#pragma GCC visibility pop

#define UNPACK(...) __VA_ARGS__

#define REAL(name)                                         \
  ({                                                       \
    static __typeof__(MPI_##name)* real;                   \
    real ? real : (real = find_in_library("PMPI_" #name)); \
  })

/// Heads the definition of MPI_name, and makes PMPI_name the same function.
#define WRAP(name, ...)                                              \
  int PMPI_##name(__VA_ARGS__) __attribute__((alias("MPI_" #name))); \
  int MPI_##name(__VA_ARGS__)

/// Defines a function that makes the real call, and then runs the statements that describe it.
#define RECORD(...) RECORD_AFTER((void)0, __VA_ARGS__)

/// The same, with a first statement that saves what the call overwrites.
#define RECORD_AFTER(saving, name, parameters, arguments, ...) \
  WRAP(name, UNPACK parameters) {                              \
    saving;                                                    \
    const Call call = begin_call("MPI_" #name);                \
    const int result = REAL(name)(UNPACK arguments);           \
    if (end_call(&call, result)) {                             \
      __VA_ARGS__;                                             \
      finish_call();                                           \
    }                                                          \
    return result;                                             \
  }
